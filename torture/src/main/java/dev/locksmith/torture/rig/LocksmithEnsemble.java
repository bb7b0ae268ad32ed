package dev.locksmith.torture.rig;

import static dev.locksmith.torture.rig.ServerFault.passing;
import static dev.locksmith.torture.rig.ServerFault.repaired;
import static java.util.stream.Collectors.joining;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.client.Cluster;
import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.ScratchFiles;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;

/**
 * Three members of our own server, with a valve for each pair, and the faults that only they get.
 */
final class LocksmithEnsemble extends Ensemble {
  private static final List<String> IDS = List.of("a", "b", "c");

  private final Links links;
  private boolean needsEarlierDisks;

  LocksmithEnsemble(Links links) {
    super(links);
    this.links = links;
  }

  /** Ask before the start, which then founds an earlier cluster and keeps its disks. */
  ServerFault[] ownFaults() {
    needsEarlierDisks = true;
    return new ServerFault[] {
      passing("restart", this::restart),
      passing(
          "isolate", member -> peersOf(member).forEach(peer -> links.cut(peer, member.address()))),
      passing(
          "deafen", member -> peersOf(member).forEach(peer -> links.shut(peer, member.address()))),
      passing(
          "mute", member -> peersOf(member).forEach(peer -> links.shut(member.address(), peer))),
      passing("cut-one-link", member -> links.shut(member.address(), peersOf(member).get(0))),
      repaired("wipe", this::wipe).needingOthers(),
      repaired("return-from-another-cluster", this::returnFromEarlierCluster).needingOthers()
    };
  }

  @Override
  protected void launch() {
    List<StoreServer> members = prepare("locksmith", IDS.size());
    for (StoreServer member : members) {
      links.name(hostOf(member), member);
      // Members name their leader by its real port.
      Links.CLIENTS.forEach(client -> links.open(client, member.port(), member, member.port()));
      peersOf(member).forEach(peer -> links.open(peer, peerPort(member), member, peerPort(member)));
    }
    String peers =
        members.stream().map(each -> idOf(each) + "=" + peerAddress(each)).collect(joining(","));
    for (StoreServer member : members) {
      member.launch(
          links.writeHosts(member.address(), member.dir()).toString(),
          "CLASSPATH=" + System.getProperty("java.class.path"),
          "LOCKSMITH_NODE_ID=" + idOf(member),
          "LOCKSMITH_PEERS=" + peers);
    }
    if (needsEarlierDisks) {
      awaitVeterans();
      members.forEach(StoreServer::kill);
      members.forEach(member -> move(member, "data", "earlier").relaunch());
    }
  }

  @Override
  public String uri() {
    return servers().stream()
        .map(each -> hostOf(each) + ":" + each.port())
        .collect(joining(",", "locksmith://", ""));
  }

  @Override
  public boolean leads(StoreServer member) {
    return probe(member, "/leader").startsWith("200");
  }

  @Override
  protected boolean isHealthy() {
    return servers().stream().allMatch(member -> probe(member, "/readyz").startsWith("200"));
  }

  private void restart(StoreServer member) {
    int status = member.stop("TERM");
    if (status != 0) {
      throw new IllegalStateException(member + " stopped with status " + status);
    }
    member.relaunch();
  }

  /** Restarts the member on an empty disk. The repair replaces it, as an operator would. */
  private Runnable wipe(StoreServer member) {
    awaitVeterans();
    member.kill();
    ScratchFiles.delete(member.dir().resolve("data"));
    member.relaunch();
    return () -> {
      await("a member notices its wipe", () -> member.log().contains("has lost its data"));
      Cluster cluster =
          Cluster.at(
              servers().stream()
                  .map(StoreServer::address)
                  .collect(joining(",", "locksmith://", "")));
      command(() -> cluster.remove(idOf(member)), "no such member");
      command(() -> cluster.add(idOf(member), peerAddress(member)), "in the cluster already");
    };
  }

  /** A command fails while the cluster recovers from other faults, and may still take effect. */
  private void command(Runnable command, String ifDoneAlready) {
    await(
        "the cluster says: " + ifDoneAlready,
        () -> {
          try {
            command.run();
            return true;
          } catch (LockUnavailableException e) {
            return e.toString().contains(ifDoneAlready);
          }
        });
  }

  private Runnable returnFromEarlierCluster(StoreServer member) {
    member.kill();
    move(move(member, "data", "own"), "earlier", "data").relaunch();
    return () -> {
      await(
          "a member notices its strange disk",
          () -> member.log().contains("is of another cluster"));
      // A busy machine may leave a probe unanswered, which is no verdict.
      await("a member of another cluster is not ready", () -> isUnready(member));
      member.kill();
      move(move(member, "data", "earlier"), "own", "data").relaunch();
    };
  }

  private static boolean isUnready(StoreServer member) {
    String answer = probe(member, "/readyz");
    if (answer.startsWith("200")) {
      throw new IllegalStateException("a member of another cluster is ready");
    }
    return answer.startsWith("503");
  }

  private void awaitVeterans() {
    await(
        "a wiped member would be noticed",
        () -> servers().stream().allMatch(LocksmithEnsemble::knowsAll));
  }

  private static boolean knowsAll(StoreServer member) {
    try {
      return Files.readString(member.dir().resolve("data/member")).contains(String.join(",", IDS));
    } catch (IOException notYet) {
      return false;
    }
  }

  private static StoreServer move(StoreServer member, String from, String to) {
    try {
      Files.move(member.dir().resolve(from), member.dir().resolve(to));
      return member;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> peersOf(StoreServer member) {
    return servers().stream()
        .filter(each -> !each.equals(member))
        .map(StoreServer::address)
        .toList();
  }

  private String idOf(StoreServer member) {
    return IDS.get(servers().indexOf(member));
  }

  private String hostOf(StoreServer member) {
    return idOf(member) + ".test";
  }

  private String peerAddress(StoreServer member) {
    return hostOf(member) + ":" + peerPort(member);
  }

  private static int peerPort(StoreServer member) {
    return member.port() + 2;
  }

  private static String probe(StoreServer member, String path) {
    return httpGet(member.port() + 1, path);
  }
}
