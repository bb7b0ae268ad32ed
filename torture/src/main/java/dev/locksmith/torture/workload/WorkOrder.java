package dev.locksmith.torture.workload;

import java.time.Duration;
import java.util.List;

/**
 * What a client process is to do. It travels as the process's arguments.
 *
 * @param uri the store
 * @param ttl that of its clients
 * @param period that of its jobs, and the measure of its leases and timed holds
 * @param clients how many {@code Locks} it has
 * @param pause how long a thread rests between its turns, on average
 * @param keepsRecords whether the store has records
 * @param forgets whether the store can restart without its data
 */
public record WorkOrder(
    String uri,
    Duration ttl,
    Duration period,
    int clients,
    Duration pause,
    boolean keepsRecords,
    boolean forgets) {
  /** Returns the parts in order, as text. */
  public List<String> arguments() {
    return List.of(
        uri, "" + ttl, "" + period, "" + clients, "" + pause, "" + keepsRecords, "" + forgets);
  }

  static WorkOrder parse(List<String> arguments) {
    return new WorkOrder(
        arguments.get(0),
        Duration.parse(arguments.get(1)),
        Duration.parse(arguments.get(2)),
        Integer.parseInt(arguments.get(3)),
        Duration.parse(arguments.get(4)),
        Boolean.parseBoolean(arguments.get(5)),
        Boolean.parseBoolean(arguments.get(6)));
  }
}
