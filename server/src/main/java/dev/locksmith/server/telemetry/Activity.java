package dev.locksmith.server.telemetry;

import dev.locksmith.server.node.Observer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what a node does, and counts it for {@link Metrics}. */
public final class Activity implements Observer {
  private static final Logger LOG = LoggerFactory.getLogger(Activity.class);

  final LongAdder acquires = new LongAdder();
  final LongAdder releases = new LongAdder();
  final LongAdder expiries = new LongAdder();
  final LongAdder evictions = new LongAdder();
  final Map<Rejection, LongAdder> rejections = new EnumMap<>(Rejection.class);
  volatile LongConsumer waitNanos = nanos -> {};
  volatile LongConsumer holdNanos = nanos -> {};

  public Activity() {
    for (Rejection reason : Rejection.values()) {
      rejections.put(reason, new LongAdder());
    }
  }

  @Override
  public void granted(String name, String owner, long waitedNanos) {
    acquires.increment();
    waitNanos.accept(waitedNanos);
    LOG.trace("Granted \"{}\" to {}", name, owner);
  }

  @Override
  public void released(String name, String owner, long heldNanos) {
    releases.increment();
    holdNanos.accept(heldNanos);
    LOG.trace("Released \"{}\" from {}", name, owner);
  }

  @Override
  public void expired(String owner) {
    expiries.increment();
    LOG.info("The session of {} expired", owner);
  }

  @Override
  public void evicted(String name, String owner) {
    evictions.increment();
  }

  @Override
  public void rejected(Rejection reason) {
    Objects.requireNonNull(rejections.get(reason)).increment();
  }

  @Override
  public void leading(long epoch, int sessionsToRecover) {
    LOG.info(
        "Ready: leading epoch {}, with {} earlier sessions to recover{}",
        epoch,
        sessionsToRecover,
        sessionsToRecover == 0 ? "" : "; what they may hold waits until they return or expire");
  }

  @Override
  public void steppedDown() {
    LOG.info("No longer leading");
  }
}
