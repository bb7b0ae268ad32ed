package dev.locksmith.spring.actuator;

import dev.locksmith.LockListener.Use;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;

/** Shows what this instance holds now. Elections are only counted, since any text can name one. */
public final class LeaseGauges implements MeterBinder {
  private final LockObservations observations;

  public LeaseGauges(LockObservations observations) {
    this.observations = observations;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (Use use : Use.values()) {
      Gauge.builder("locksmith.leases", () -> observations.leases(use))
          .description("The leases that this instance holds")
          .tag("use", JobViews.word(use))
          .register(registry);
    }
    Gauge.builder("locksmith.leadership", () -> observations.leases(Use.ELECTION))
        .description("The elections that this instance leads")
        .register(registry);
  }
}
