package dev.locksmith.spring.actuator;

import dev.locksmith.JobInfo;
import dev.locksmith.spring.method.ScheduledJob;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Finds the registry at first use, since the registry's own beans may need locks. */
public final class MicrometerMeters implements Meters {
  private final SingletonSupplier<Optional<MeterRegistry>> registry;

  public MicrometerMeters(Supplier<@Nullable MeterRegistry> registry) {
    this.registry = SingletonSupplier.of(() -> Optional.ofNullable(registry.get()));
  }

  @Override
  public void asked(String template, String outcome, long nanos) {
    time("locksmith.acquire", nanos, "lock", template, "outcome", outcome);
  }

  @Override
  public void held(String template, long nanos) {
    time("locksmith.held", nanos, "lock", template);
  }

  @Override
  public void lost(String template) {
    count("locksmith.lost", "lock", template);
  }

  @Override
  public void fired(String template, String outcome) {
    count("locksmith.firings", "lock", template, "outcome", outcome);
  }

  @Override
  public void attempted(ScheduledJob job, String outcome) {
    count(
        "locksmith.job.attempts", "lock", job.locked.name.text, "task", job.id, "outcome", outcome);
  }

  /** The counters start at zero, so that an alert on their increase sees the first failure. */
  @Override
  public void watch(ScheduledJob job, Supplier<Optional<JobInfo>> reading) {
    MeterRegistry all = registry.obtain().orElse(null);
    if (all == null) {
      return;
    }
    Tags tags = Tags.of("lock", job.locked.name.text, "task", job.id);
    for (String outcome : List.of("succeeded", "failed", "stopped")) {
      var unused =
          Counter.builder("locksmith.job.attempts")
              .tags(tags)
              .tag("outcome", outcome)
              .register(all);
    }
    for (JobInfo.State state : JobInfo.State.values()) {
      Gauge.builder(
              "locksmith.job.state",
              () -> reading.get().map(info -> info.state() == state ? 1.0 : 0.0).orElse(Double.NaN))
          .tags(tags.and("state", JobViews.word(state)))
          .register(all);
    }
    moment(
        all, "locksmith.job.last.success", tags, () -> reading.get().flatMap(JobInfo::lastSuccess));
    moment(all, "locksmith.job.next.due", tags, () -> reading.get().map(JobInfo::nextDue));
  }

  private static void moment(
      MeterRegistry all, String name, Tags tags, Supplier<Optional<Instant>> time) {
    TimeGauge.builder(
            name,
            () -> time.get().map(at -> (double) at.toEpochMilli()).orElse(Double.NaN),
            TimeUnit.MILLISECONDS)
        .tags(tags)
        .register(all);
  }

  private void time(String name, long nanos, String... tags) {
    registry.obtain().ifPresent(all -> all.timer(name, tags).record(nanos, TimeUnit.NANOSECONDS));
  }

  private void count(String name, String... tags) {
    registry.obtain().ifPresent(all -> all.counter(name, tags).increment());
  }
}
