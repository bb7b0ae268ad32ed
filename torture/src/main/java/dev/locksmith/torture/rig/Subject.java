package dev.locksmith.torture.rig;

import dev.locksmith.testservers.Ensemble;
import dev.locksmith.torture.history.Promises;
import dev.locksmith.torture.workload.WorkOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A store to torture: its servers, their faults, what it promises, and the pace that it bears. */
final class Subject {
  final String description;
  final Ensemble ensemble;
  final List<ServerFault> faults = new ArrayList<>();
  int serversAtOnce = 1;
  Duration ttl = Duration.ofSeconds(2);
  int clientsPerProcess = 1;
  boolean forgets;
  boolean losesReleases;

  private Duration period = ttl;
  private Duration pause = Duration.ofMillis(300);
  private int stretch = 1;
  private Duration lateBy = Duration.ZERO;
  private boolean restartsLeases;
  private boolean keepsRecords = true;

  Subject(String description, Ensemble ensemble) {
    this.description = description;
    this.ensemble = ensemble;
  }

  /** Adds faults to the deck. One that is given twice comes twice as often. */
  Subject facing(ServerFault... more) {
    faults.addAll(List.of(more));
    return this;
  }

  /** Lets a round strike two servers, and so take the quorum. */
  Subject twoAtOnce() {
    serversAtOnce = 2;
    return this;
  }

  Subject paced(int ttlSeconds, int pauseMillis) {
    ttl = Duration.ofSeconds(ttlSeconds);
    period = ttl;
    pause = Duration.ofMillis(pauseMillis);
    return this;
  }

  Subject forgettingOnRestart() {
    forgets = true;
    return this;
  }

  Subject losingReleasesInACrash() {
    losesReleases = true;
    return this;
  }

  Subject expiringAtTwiceTheTime() {
    stretch = 2;
    return this;
  }

  Subject withCoarseClock() {
    lateBy = Duration.ofSeconds(3);
    return this;
  }

  Subject restartingLeases() {
    restartsLeases = true;
    return this;
  }

  Subject withoutRecords() {
    keepsRecords = false;
    return this;
  }

  Promises promises() {
    return new Promises(stretch, lateBy, restartsLeases, keepsRecords);
  }

  WorkOrder workOrder() {
    return new WorkOrder(
        ensemble.uri(), ttl, period, clientsPerProcess, pause, keepsRecords, forgets);
  }
}
