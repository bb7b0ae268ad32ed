package dev.locksmith.spring.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.Assert;

/**
 * The rows of the application's own {@link LockProvider}, which cannot say who has one. So a new
 * instance also takes a marker, with a timed hold that outlasts its row. A row that is taken
 * without a marker is an old instance's.
 */
final class RowsOfBean implements RowSource {
  /** By name, since its artifact may be absent. */
  private static final String OUR_PROVIDER = "dev.locksmith.shedlock.LocksmithLockProvider";

  private static final int LONGEST_PLAIN_STEM = 100;

  private final String beanName;
  private final RowProvider provider;
  private final boolean canExtend;
  private final Locks locks;
  private volatile boolean hasOwnStore;
  private volatile boolean wrapsOurProvider;

  private RowsOfBean(String beanName, LockProvider bean, Locks locks) {
    this.beanName = beanName;
    this.locks = locks;
    provider = new RowProvider(bean);
    canExtend = bean instanceof ExtensibleLockProvider;
  }

  /** Takes the named bean, or else the only provider that is not ours, if there is one. */
  static @Nullable RowSource find(String named, Locks locks, ListableBeanFactory beans) {
    if (!named.isEmpty()) {
      return new RowsOfBean(named, beans.getBean(named, LockProvider.class), locks);
    }
    Map<String, LockProvider> others = new HashMap<>(beans.getBeansOfType(LockProvider.class));
    others.values().removeIf(bean -> bean.getClass().getName().equals(OUR_PROVIDER));
    Assert.isTrue(
        others.size() <= 1,
        "name the LockProvider of the old instances in locksmith.shedlock.provider, one of %s, or set"
                .formatted(new TreeSet<>(others.keySet()))
            + " locksmith.shedlock.enabled=false");
    return others.entrySet().stream()
        .findAny()
        .map(only -> new RowsOfBean(only.getKey(), only.getValue(), locks))
        .orElse(null);
  }

  @Override
  public boolean canExtend() {
    return canExtend;
  }

  @Override
  public RowAnswer take(RowTerms terms, @Nullable Duration firingsAge) {
    if (wrapsOurProvider) {
      return new RowAnswer(RowState.OURS);
    }
    String name = terms.name();
    String stem = name.getBytes(UTF_8).length > LONGEST_PLAIN_STEM ? Text.sha256(name) : name;
    Lease marker =
        locks
            .lock(stem + "@shedlock")
            .holdAtLeast(HeldRow.markerFor(terms.atMost()))
            .tryAcquire()
            .orElse(null);
    if (marker == null) {
      return new RowAnswer(RowState.LEFT_BY_NEW);
    }
    long askedAt = System.nanoTime();
    Optional<SimpleLock> row;
    try {
      row = checked(provider.lock(terms), terms.atMost());
    } catch (RuntimeException failure) {
      // The row may have been taken, so the marker's hold stays.
      try (marker) {
        throw failure;
      }
    }
    if (row.isPresent() && !wrapsOurProvider) {
      return new RowAnswer(RowState.OURS, HeldRow.keep(row.get(), marker, terms, askedAt));
    }
    try (marker) {
      marker.holdFor(Duration.ZERO);
    }
    return new RowAnswer(row.isPresent() ? RowState.OURS : RowState.RAN_ON_OLD);
  }

  @Override
  public Optional<SimpleLock> takeForTask(LockConfiguration terms) {
    return wrapsOurProvider
        ? Optional.of(RowProvider.NO_ROW)
        : checked(provider.lock(terms), terms.getLockAtMostFor());
  }

  /**
   * A bean such as {@code KeepAliveLockProvider} may only wrap our provider. Its "row" is then the
   * lock that the caller holds, and every run would be skipped. A name that nobody else has tells.
   */
  private Optional<SimpleLock> checked(Optional<SimpleLock> row, Duration atMost) {
    if (row.isPresent() || hasOwnStore) {
      hasOwnStore = true;
      return row;
    }
    String name = "locksmith-" + UUID.randomUUID();
    try (Lease held = locks.lock(name).tryAcquire().orElseThrow()) {
      Optional<SimpleLock> probe =
          provider.lock(new LockConfiguration(ClockProvider.now(), name, atMost, Duration.ZERO));
      if (probe.isPresent()) {
        hasOwnStore = true;
        probe.get().unlock();
        return row;
      }
    }
    LogFactory.getLog(RowsOfBean.class).info("Taking no rows: " + this + " uses Locksmith's locks");
    wrapsOurProvider = true;
    return Optional.of(RowProvider.NO_ROW);
  }

  @Override
  public String toString() {
    return "the bean " + beanName;
  }
}
