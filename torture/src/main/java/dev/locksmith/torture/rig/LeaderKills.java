package dev.locksmith.torture.rig;

import dev.locksmith.testservers.StoreServer;
import dev.locksmith.torture.history.Event;
import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.workload.LockTurns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Kills our server's leader again and again, which must cost no lease of the default ttl. */
final class LeaderKills {
  /** No election is as quick as this, so an earlier grant is the dead leader's. */
  private static final long QUICKEST_ELECTION = TimeUnit.MILLISECONDS.toNanos(200);

  private final Rig rig;

  LeaderKills(Rig rig) {
    this.rig = rig;
  }

  static Subject subject(Links links) {
    Subject subject = new Subject("three members", new LocksmithEnsemble(links)).restartingLeases();
    subject.ttl = Duration.ofSeconds(10);
    subject.clientsPerProcess = 4;
    return subject;
  }

  /** Returns how soon grants resumed, in words. */
  String strike(int kills) throws InterruptedException {
    List<Long> outageMillis = new ArrayList<>();
    for (int i = 0; i < kills; i++) {
      rig.await("a member leads", () -> leader().isPresent());
      StoreServer leader = leader().orElseThrow();
      int mark = rig.log.size();
      rig.log.note(Kind.STRUCK, "kill-leader", leader);
      long killedAt = System.nanoTime();
      leader.kill();
      long successorsFrom = System.nanoTime() + QUICKEST_ELECTION;
      rig.await("grants resume", () -> firstGrant(mark, successorsFrom).isPresent());
      outageMillis.add(
          TimeUnit.NANOSECONDS.toMillis(firstGrant(mark, successorsFrom).orElseThrow() - killedAt));
      leader.relaunch();
      rig.awaitRecovery();
      rig.awaitTurnsOfAll();
    }
    requireNoLoss();
    Collections.sort(outageMillis);
    return "; grants resumed after %d ms at the median %s"
        .formatted(outageMillis.get(kills / 2), outageMillis);
  }

  private Optional<StoreServer> leader() {
    return rig.servers().stream().filter(rig.subject.ensemble::leads).findFirst();
  }

  private Optional<Long> firstGrant(int mark, long after) {
    return rig.hotGrantsAfter(mark).stream()
        .map(Event::time)
        .filter(time -> time > after)
        .min(Long::compare);
  }

  private void requireNoLoss() {
    List<Event> events = rig.log.after(0);
    Set<String> evictable =
        events.stream()
            .filter(
                event ->
                    event.kind() == Kind.ASKED && event.word(1).startsWith(LockTurns.EVICTABLE))
            .map(Event::call)
            .collect(Collectors.toSet());
    for (Event event : events) {
      if (event.kind() == Kind.LOST && !evictable.contains(event.call())) {
        throw new IllegalStateException("a failover cost a lease: " + event);
      }
    }
  }
}
