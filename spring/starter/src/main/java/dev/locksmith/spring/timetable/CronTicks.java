package dev.locksmith.spring.timetable;

import dev.locksmith.spring.timetable.CronLine.Due;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.TriggerContext;

/**
 * Stands in for Spring's trigger of one cron line, and says which firing each tick is. The
 * scheduler sleeps by another clock than the wall's, so a tick may be early: that one is no firing,
 * and the trigger asks for another.
 */
public final class CronTicks implements Trigger {
  private static final Duration LOOK_BACK = Duration.ofHours(1);

  private final CronTimetable timetable;
  private final CronLine line;
  private Clock clock = Clock.system(ZoneId.systemDefault());

  /** Times up to this one have had their tick. */
  private Instant servedUntil = Instant.MAX;

  public CronTicks(CronTimetable timetable, CronLine line) {
    this.timetable = timetable;
    this.line = line;
  }

  @Override
  public synchronized @Nullable Instant nextExecution(TriggerContext context) {
    clock = context.getClock();
    Instant wanted = context.lastScheduledExecution();
    Instant came = context.lastActualExecution();
    Instant from = wanted != null && came != null && came.isBefore(wanted) ? came : clock.instant();
    if (from.isBefore(servedUntil)) {
      servedUntil = from;
    }
    return after(from).map(Due::instant).orElse(null);
  }

  /** Returns the latest firing that has come due since the last call. */
  public synchronized Optional<Firing> take() {
    Instant now = clock.instant();
    // After a leap of the clock, this spares a walk through years of seconds.
    Instant recently = now.minus(LOOK_BACK);
    boolean skips = servedUntil.isBefore(recently) && dueBy(now, recently).isPresent();
    Optional<Due> latest = Optional.empty();
    Optional<Due> next = dueBy(now, skips ? recently : servedUntil);
    while (next.isPresent()) {
      latest = next;
      next = dueBy(now, next.get().instant());
    }
    servedUntil = now;
    return latest.map(due -> timetable.firing(due, clock.getZone()));
  }

  private Optional<Due> dueBy(Instant now, Instant since) {
    return after(since).filter(due -> !due.instant().isAfter(now));
  }

  private Optional<Due> after(Instant time) {
    return line.after(time, clock.getZone());
  }
}
