package dev.locksmith.spring.method;

import dev.locksmith.spring.timetable.Timetable;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** The application's jobs, and the names of their records. */
public final class ScheduledJobs {
  private final Map<String, ScheduledJob> byId = new ConcurrentSkipListMap<>();

  /** A bean that is made again, as a prototype is, takes its predecessor's place. */
  public void add(ScheduledJob job) {
    byId.put(job.id, job);
  }

  public Collection<ScheduledJob> all() {
    return byId.values();
  }

  /** Methods that share a lock need a record each, or each would be the other's earlier run. */
  public String nameOf(ScheduledJob job, String lock) {
    boolean shared =
        all().stream()
            .map(other -> other.locked)
            .anyMatch(
                other ->
                    other.name.text.equals(job.locked.name.text)
                        && !other.method.equals(job.locked.method));
    return shared ? lock + "/" + Timetable.taskOf(job.locked.method) : lock;
  }
}
