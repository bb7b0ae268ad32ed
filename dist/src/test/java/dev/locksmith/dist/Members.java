package dev.locksmith.dist;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The servers of one cluster, prepared with equal peers. */
final class Members implements AutoCloseable {
  final List<Member> all;

  private final Sandbox box;

  Members(Sandbox box, String... ids) {
    this.box = box;
    all = Stream.of(ids).map(id -> new Member(box, id)).toList();
    all.forEach(member -> member.withPeers(peers()));
  }

  String peers() {
    return all.stream().map(Member::peerEntry).collect(joining(","));
  }

  String uri() {
    return all.stream().map(Member::address).collect(joining(",", "locksmith://", ""));
  }

  /** Starts them, and returns when each leads or follows. */
  Members start() {
    all.forEach(Member::launch);
    awaitReady();
    return this;
  }

  void awaitReady() {
    box.awaitThat(
        "all are ready", () -> all.stream().allMatch(each -> each.probe("/readyz") == 200));
  }

  Member leader() {
    AtomicReference<List<Member>> leaders = new AtomicReference<>();
    box.awaitThat(
        "one member leads",
        () -> {
          leaders.set(all.stream().filter(member -> member.probe("/leader") == 200).toList());
          return leaders.get().size() == 1;
        });
    return leaders.get().get(0);
  }

  List<Member> allBut(Member one) {
    List<Member> others = new ArrayList<>(all);
    others.remove(one);
    return others;
  }

  /** Runs {@code locksmithctl cluster} with space-separated arguments. */
  Launched ctl(String arguments) {
    return box.sh("exec locksmithctl cluster " + arguments + " -b \"$1\"", uri());
  }

  @Override
  public void close() {
    all.forEach(Member::close);
  }
}
