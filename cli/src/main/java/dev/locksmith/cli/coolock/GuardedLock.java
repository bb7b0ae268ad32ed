package dev.locksmith.cli.coolock;

import dev.locksmith.DistributedLock;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.cli.coolock.Log.Level;
import dev.locksmith.cli.job.StrandedHold;
import dev.locksmith.cli.job.Wrapper;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.spi.StoreUri;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** coolock's lock, which stays taken for the guard time, and the log's account of it. */
final class GuardedLock implements Wrapper.Terms {
  private static final String ACCEPT_EVICTION = "evictable=true";

  private final Settings settings;
  private final Log log;
  private final String uri;
  private final String name;
  private final Duration guard;
  private boolean storeTimesGuard = true;
  private long guardEndsAt;
  private boolean ended;

  GuardedLock(Settings settings, Log log) {
    this.settings = settings;
    this.log = log;
    uri = settings.text(CoolockSetting.COORDINATION_BACKEND).strip();
    name = settings.text(CoolockSetting.LOCK);
    guard = settings.seconds(CoolockSetting.GUARD_TIME);
  }

  @Override
  public Locks connect() {
    StoreUri parsed = StoreUri.parse(uri);
    log.write(Level.DEBUG, "Connecting to " + parsed + " for lock '" + name + "'.");
    try {
      return builder(uri).build();
    } catch (LockUnavailableException e) {
      // The original never looked at a store's settings, and its crontab lines must keep running.
      if (!String.valueOf(e.getMessage()).contains(ACCEPT_EVICTION)
          || parsed.option("evictable").isPresent()) {
        throw e;
      }
      log.write(Level.WARNING, "Going on with a store that may evict locks: " + e.getMessage());
      return builder(uri + (uri.contains("?") ? "&" : "?") + ACCEPT_EVICTION).build();
    }
  }

  @Override
  public DistributedLock lock(Locks locks) {
    DistributedLock lock = locks.lock(name);
    try {
      if (!isTooShortToTime(locks.ttl())) {
        return lock.holdAtLeast(guard);
      }
    } catch (IllegalArgumentException tooLongToTime) {
      // The wrapper holds the lock itself, as below.
    }
    storeTimesGuard = false;
    return lock;
  }

  @Override
  public Optional<StrandedHold> holdAtRisk() {
    return storeTimesGuard && !guard.isZero()
        ? Optional.of(new StrandedHold(uri, settings.text(CoolockSetting.PREFIX), name))
        : Optional.empty();
  }

  @Override
  public Duration patience() {
    return settings.seconds(CoolockSetting.WAIT_TIMEOUT);
  }

  @Override
  public Optional<Duration> stopTimeout() {
    return Optional.of(settings.text(CoolockSetting.STOP_TIMEOUT))
        .filter(text -> !text.isEmpty())
        .map(Durations::parse);
  }

  @Override
  public void acquired(Lease lease) {
    guardEndsAt = System.nanoTime() + guard.toNanos();
    log.write(Level.INFO, "Lock '" + name + "' acquired.");
  }

  @Override
  public void ended(int status) throws InterruptedException {
    ended = true;
    log.write(
        status == 0 ? Level.INFO : Level.ERROR,
        "The command under lock '" + name + "' ended with status " + status + ".");
    if (!storeTimesGuard && !ExitStatus.isOfSignal(status)) {
      log.write(Level.DEBUG, "This store cannot time the guard, so the wrapper waits it out.");
      TimeUnit.NANOSECONDS.sleep(guardEndsAt - System.nanoTime());
    }
  }

  /** Logs how a run went that did not fail. */
  void logOutcome(boolean busy) {
    if (busy) {
      log.write(Level.INFO, "Did not acquire lock '" + name + "': it is busy.");
    } else if (ended) {
      long left = (long) Math.ceil((guardEndsAt - System.nanoTime()) / 1e9);
      String rest = storeTimesGuard && left > 0 ? " Its guard time lasts " + left + " s more." : "";
      log.write(Level.INFO, "Lock '" + name + "' released." + rest);
    }
  }

  /** Consul times nothing shorter than twice its least ttl, to which it raises a shorter one. */
  private boolean isTooShortToTime(Duration ttl) {
    if (!StoreUri.parse(uri).scheme().equals("consul")
        || guard.isZero()
        || guard.compareTo(ttl.multipliedBy(2)) >= 0) {
      return false;
    }
    try (Locks least = builder(uri).ttl(Duration.ofSeconds(1)).build()) {
      return guard.compareTo(least.ttl().multipliedBy(2)) < 0;
    }
  }

  private Locks.Builder builder(String target) {
    String node = settings.text(CoolockSetting.NODE);
    Locks.Builder builder = Locks.builder(target).prefix(settings.text(CoolockSetting.PREFIX));
    return node.isEmpty() ? builder : builder.owner(node);
  }
}
