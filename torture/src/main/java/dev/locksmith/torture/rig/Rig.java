package dev.locksmith.torture.rig;

import dev.locksmith.testservers.StoreServer;
import dev.locksmith.torture.history.Event;
import dev.locksmith.torture.history.Event.Kind;
import dev.locksmith.torture.history.Tally;
import dev.locksmith.torture.workload.LockTurns;
import dev.locksmith.torture.workload.WorkOrder;
import dev.locksmith.torture.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** A store's servers and three client processes, at work. */
final class Rig {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  final Subject subject;
  final Links links;
  final Random random;
  final EventLog log;
  final List<ClientProcess> clients = new CopyOnWriteArrayList<>();

  Rig(Subject subject, Links links, EventLog log, Random random) {
    this.log = log;
    this.subject = subject;
    this.links = links;
    this.random = random;
    log.add(subject.promises().event());
  }

  /** Returns when every client has had a turn. Their files and logs go into the folder. */
  void start(Path folder) throws InterruptedException {
    subject.ensemble.start();
    WorkOrder order = subject.workOrder();
    for (String name : Links.CLIENTS) {
      clients.add(new ClientProcess(name, links.writeHosts(name, folder), order, log));
    }
    clients.forEach(client -> client.start(random.nextLong()));
    awaitTurnsOfAll();
  }

  List<StoreServer> servers() {
    return subject.ensemble.servers();
  }

  /**
   * Waits until the store is whole and grants again, and the work has caught up with the faults.
   */
  void awaitRecovery() throws InterruptedException {
    subject.ensemble.awaitHealthy();
    int mark = log.size();
    await("the contended lock is granted again", () -> !hotGrantsAfter(mark).isEmpty());
    log.note(Kind.RECOVERED);
    await("enough locks are granted and jobs run", () -> !Tally.of(log.after(0)).isVacuous());
  }

  /** Ends the work, and has a client look for what is left. */
  void finish() throws InterruptedException {
    awaitTurnsOfAll();
    obey(clients, Workload.REST);
    obey(clients.subList(0, 1), Workload.INSPECT);
  }

  void awaitTurnsOfAll() throws InterruptedException {
    int mark = log.size();
    for (ClientProcess client : clients) {
      await(
          client.name + " gets the contended lock",
          () -> hotGrantsAfter(mark).stream().anyMatch(client::made));
    }
  }

  private void obey(List<ClientProcess> some, String order) throws InterruptedException {
    int mark = log.size();
    some.forEach(client -> client.order(order));
    await(
        "the clients " + order,
        () ->
            log.after(mark).stream().filter(event -> event.kind() == Kind.RESTING).count()
                == some.size());
  }

  /** Returns the grants of the contended lock that came after the log had this size. */
  List<Event> hotGrantsAfter(int mark) {
    Set<String> asking = new HashSet<>();
    List<Event> events = log.after(0);
    events.stream()
        .filter(event -> event.kind() == Kind.ASKED && event.word(1).equals(LockTurns.HOT))
        .forEach(event -> asking.add(event.call()));
    return events.stream()
        .skip(mark)
        .filter(event -> event.kind() == Kind.GRANTED && asking.contains(event.call()))
        .toList();
  }

  void await(String what, BooleanSupplier condition) throws InterruptedException {
    long giveUpAt = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      clients.forEach(ClientProcess::requireAlive);
      if (System.nanoTime() - giveUpAt > 0) {
        throw new IllegalStateException("never came true: " + what);
      }
      Thread.sleep(200);
    }
  }

  void killClients() {
    clients.forEach(ClientProcess::kill);
  }
}
