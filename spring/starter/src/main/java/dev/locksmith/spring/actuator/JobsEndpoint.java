package dev.locksmith.spring.actuator;

import dev.locksmith.Locks;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows every job in the store, and each one's history. */
@Endpoint(id = "locksmithjobs")
public final class JobsEndpoint {
  private final Locks locks;

  public JobsEndpoint(Locks locks) {
    this.locks = locks;
  }

  @ReadOperation
  Map<String, List<Map<String, Object>>> jobs() {
    return Map.of("jobs", locks.jobs().stream().map(JobViews::of).toList());
  }

  /**
   * Returns null for a job that has no record.
   *
   * @param name the parts of the job's name between its slashes
   */
  @ReadOperation
  @Nullable Map<String, Object> job(@Selector(match = Selector.Match.ALL_REMAINING) String[] name) {
    String whole = String.join("/", name);
    try {
      Map<String, Object> job = locks.jobInfo(whole).map(JobViews::of).orElse(null);
      if (job != null) {
        job.put("history", locks.history(whole).stream().map(JobViews::of).toList());
      }
      return job;
    } catch (IllegalArgumentException e) {
      throw new InvalidEndpointRequestException("Not a job's name", "Not a job's name", e);
    }
  }
}
