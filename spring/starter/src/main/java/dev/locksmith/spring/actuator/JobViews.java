package dev.locksmith.spring.actuator;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Jobs and runs as Actuator shows them, under the names that {@code locksmithctl} uses. */
final class JobViews {
  private JobViews() {}

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static Map<String, Object> of(JobInfo job) {
    Map<String, Object> view = new LinkedHashMap<>();
    view.put("name", job.name());
    view.put("schedule", job.schedule());
    view.put("zone", job.zone().getId());
    view.put("state", word(job.state()));
    job.lastSuccess().ifPresent(time -> view.put("lastSuccess", time.toString()));
    view.put("nextDue", job.nextDue().toString());
    return view;
  }

  static Map<String, Object> of(JobRun run) {
    Map<String, Object> view = new LinkedHashMap<>();
    view.put("period", run.period());
    view.put("attempt", run.attempt());
    view.put("owner", run.owner());
    view.put("token", run.token());
    view.put("startedAt", run.startedAt().toString());
    run.endedAt().ifPresent(time -> view.put("endedAt", time.toString()));
    view.put("outcome", word(run.outcome()));
    run.exitStatus().ifPresent(status -> view.put("exitStatus", status));
    run.exception().ifPresent(type -> view.put("exception", type));
    return view;
  }
}
