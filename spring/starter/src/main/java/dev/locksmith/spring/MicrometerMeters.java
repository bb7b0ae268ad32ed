package dev.locksmith.spring;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Finds the registry at first use, since the registry's own beans may need locks. */
final class MicrometerMeters implements Meters {
  private final SingletonSupplier<Optional<MeterRegistry>> registry;

  MicrometerMeters(Supplier<@Nullable MeterRegistry> registry) {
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

  private void time(String name, long nanos, String... tags) {
    registry.obtain().ifPresent(all -> all.timer(name, tags).record(nanos, TimeUnit.NANOSECONDS));
  }

  private void count(String name, String... tags) {
    registry.obtain().ifPresent(all -> all.counter(name, tags).increment());
  }
}
