package dev.locksmith.spring.actuator;

import dev.locksmith.LockListener;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes an observation of each wait for a lock and of each lease, and counts the leases that stand.
 * A name is only ever a high-cardinality key, which spans get and meters do not.
 */
public final class LockObservations implements LockListener {
  private final SingletonSupplier<ObservationRegistry> registry;
  private final Map<Use, Integer> leases = new ConcurrentHashMap<>();

  /** Finds the registry at first use, since the registry's own beans may need the locks. */
  public LockObservations(Supplier<ObservationRegistry> registry) {
    this.registry = SingletonSupplier.of(registry);
  }

  @Override
  public Call asked(String name, Use use) {
    return new ObservedCall(name, use);
  }

  /** Returns how many leases this instance holds now. */
  int leases(Use use) {
    return leases.getOrDefault(use, 0);
  }

  private void count(Use use, int change) {
    leases.merge(use, change, Integer::sum);
  }

  /** It opens no scope, since a wait and a lease may each end on another thread. */
  private final class ObservedCall implements Call {
    private final String name;
    private final Use use;
    private final @Nullable Observation callers = registry.obtain().getCurrentObservation();
    private volatile Observation stage;

    ObservedCall(String name, Use use) {
      this.name = name;
      this.use = use;
      stage = begin("wait");
    }

    @Override
    public void granted() {
      count(use, 1);
      end("acquired");
      stage = begin("lease");
    }

    @Override
    public void busy() {
      end("busy");
    }

    @Override
    public void failed(Throwable cause) {
      if (cause instanceof InterruptedException || cause instanceof CancellationException) {
        end("interrupted");
      } else {
        stage.error(cause);
        end("unavailable");
      }
    }

    @Override
    public void released() {
      count(use, -1);
      end("released");
    }

    @Override
    public void lost() {
      count(use, -1);
      end("lost");
    }

    private Observation begin(String what) {
      return Observation.createNotStarted("locksmith." + what, registry.obtain())
          .parentObservation(callers)
          .contextualName("lock " + what)
          .lowCardinalityKeyValue("use", JobViews.word(use))
          .highCardinalityKeyValue("lock.name", name)
          .start();
    }

    private void end(String outcome) {
      stage.lowCardinalityKeyValue("outcome", outcome).stop();
    }
  }
}
