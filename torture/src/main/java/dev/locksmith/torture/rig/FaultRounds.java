package dev.locksmith.torture.rig;

import dev.locksmith.testservers.StoreServer;
import dev.locksmith.torture.history.Event.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Strikes in rounds of overlapping faults, each on a server or a client process of its own. Faults
 * come from shuffled decks, so a short run has every kind.
 */
final class FaultRounds {
  private final Rig rig;
  private final List<ServerFault> serverDeck = new ArrayList<>();
  private final List<ClientFault> clientDeck = new ArrayList<>();

  FaultRounds(Rig rig) {
    this.rig = rig;
  }

  void strike(int faults) throws InterruptedException {
    for (int left = faults; left > 0; ) {
      List<Runnable> repairs = strikeRound(left);
      left -= repairs.size();
      // About half of all rounds outlast a lease.
      Thread.sleep(rig.random.nextLong(rig.subject.ttl.toMillis() * 2));
      rig.links.heal();
      repairs.forEach(Runnable::run);
      rig.awaitRecovery();
      Thread.sleep(rig.random.nextInt(500));
    }
  }

  /** Returns the repair of each fault. */
  private List<Runnable> strikeRound(int most) throws InterruptedException {
    List<StoreServer> servers = shuffled(rig.servers());
    if (rig.random.nextInt(4) > 0) {
      List<StoreServer> leaders = servers.stream().filter(rig.subject.ensemble::leads).toList();
      servers.sort(Comparator.comparing(server -> !leaders.contains(server)));
    }
    Iterator<ClientProcess> clients =
        shuffled(rig.clients.stream().filter(ClientProcess::isConnected).toList()).iterator();
    int onServers = servers.isEmpty() ? 0 : 1 + rig.random.nextInt(rig.subject.serversAtOnce);
    int onClients = 1 + rig.random.nextInt(rig.clients.size());
    List<Boolean> isOnServer =
        shuffled(
            Stream.concat(
                    Collections.nCopies(onServers, true).stream(),
                    Collections.nCopies(onClients, false).stream())
                .toList());
    List<Runnable> repairs = new ArrayList<>();
    for (int i = 0; i < isOnServer.size() && repairs.size() < most; i++) {
      if (isOnServer.get(i)) {
        strikeServer(servers).ifPresent(repairs::add);
      } else if (clients.hasNext()) {
        repairs.add(strikeClient(clients.next()));
      }
      Thread.sleep(rig.random.nextInt(400));
    }
    return repairs;
  }

  /** Takes the first server that the next fault suits out of the list. */
  private Optional<Runnable> strikeServer(List<StoreServer> servers) {
    if (serverDeck.isEmpty()) {
      serverDeck.addAll(shuffled(rig.subject.faults));
    }
    ServerFault fault = serverDeck.get(0);
    Optional<StoreServer> target = servers.stream().filter(fault.suits()).findFirst();
    if (target.isEmpty()) {
      return Optional.empty();
    }
    serverDeck.remove(0);
    servers.removeIf(server -> fault.needsOthers() || server.equals(target.get()));
    rig.log.note(Kind.STRUCK, fault.kind(), target.get());
    if (rig.subject.forgets && fault.endsTheProcess()) {
      rig.log.note(Kind.FORGETTING);
    }
    if (rig.subject.losesReleases && fault.isCrashOrFailover()) {
      rig.log.note(Kind.LOSING_RELEASES);
    }
    return target.map(fault.strike());
  }

  private Runnable strikeClient(ClientProcess client) {
    if (clientDeck.isEmpty()) {
      // A kill is costly, since a new JVM follows, so it comes half as often as a freeze.
      clientDeck.addAll(
          shuffled(
              Stream.concat(Stream.of(ClientFault.values()), Stream.of(ClientFault.FREEZE))
                  .toList()));
      clientDeck.removeIf(fault -> fault.needsLinks() && rig.servers().isEmpty());
    }
    ClientFault fault = clientDeck.remove(0);
    rig.log.note(Kind.STRUCK, fault.kind(), client.name);
    return fault.strike(client, rig.links, rig.servers(), rig.random.nextLong());
  }

  private <T> List<T> shuffled(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, rig.random);
    return copy;
  }
}
