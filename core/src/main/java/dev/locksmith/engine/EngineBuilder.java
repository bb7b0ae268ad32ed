package dev.locksmith.engine;

import dev.locksmith.LockListener;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.time.Failures;
import dev.locksmith.engine.time.RealTime;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.engine.time.Warnings;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreOpener;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.Text;
import dev.locksmith.support.ThisProcess;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Checks a connection's settings, opens its store and starts the engine on it. */
public final class EngineBuilder implements Locks.Builder {
  private static final Duration SHORTEST_TTL = Duration.ofSeconds(1);
  private static final Duration LONGEST_TTL = Duration.ofSeconds(60);

  /** Long enough that a cron job does not miss its run over a quick restart of the store. */
  private static final Duration RECONNECT_FOR = Duration.ofSeconds(2);

  private static final Duration RECONNECT_PAUSE = Duration.ofMillis(200);

  private final StoreOpener opener;
  private Duration ttl = Duration.ofSeconds(10);
  private Duration maxTtl = StoreSettings.DEFAULT_MAX_TTL;
  private boolean mayLowerTtl;
  private @Nullable String owner;
  private NamePrefix prefix = NamePrefix.NONE;
  private @Nullable LockListener listener;

  public EngineBuilder(StoreOpener opener) {
    this.opener = opener;
  }

  public static EngineBuilder forUri(String text) {
    StoreUri uri = StoreUri.parse(text);
    StoreProvider provider = Providers.forScheme(uri.scheme());
    EngineBuilder builder = new EngineBuilder(settings -> provider.open(uri, settings));
    uri.option("max-ttl").ifPresent(time -> builder.maxTtl(seconds(time)));
    return builder;
  }

  private static Duration seconds(String maxTtl) {
    if (!maxTtl.matches("(?i)\\d{1,9}[sm]?")) {
      throw new IllegalArgumentException("the URI's max-ttl must be in seconds, as in max-ttl=30s");
    }
    return Duration.parse("PT" + maxTtl + (maxTtl.matches("\\d+") ? "s" : ""));
  }

  @Override
  public Locks.Builder maxTtl(Duration maxTtl) {
    // A lower one would not outwait the clients that keep the default.
    if (maxTtl.compareTo(StoreSettings.DEFAULT_MAX_TTL) < 0 || maxTtl.compareTo(LONGEST_TTL) > 0) {
      throw new IllegalArgumentException("max-ttl must be between 10 s and 60 s");
    }
    this.maxTtl = Duration.ofMillis(maxTtl.toMillis());
    return this;
  }

  @Override
  public Locks.Builder ttl(Duration ttl) {
    if (ttl.compareTo(SHORTEST_TTL) < 0 || ttl.compareTo(LONGEST_TTL) > 0) {
      throw new IllegalArgumentException("the ttl must be between 1 s and 60 s");
    }
    // Stores count in milliseconds, and the holder must not count on more than they do.
    this.ttl = Duration.ofMillis(ttl.toMillis());
    mayLowerTtl = false;
    return this;
  }

  @Override
  public Locks.Builder ttlUpTo(Duration ttl) {
    ttl(ttl);
    mayLowerTtl = true;
    return this;
  }

  @Override
  public Locks.Builder owner(String owner) {
    this.owner = Text.checked("an owner", owner);
    return this;
  }

  @Override
  public Locks.Builder prefix(String prefix) {
    this.prefix = NamePrefix.of(prefix);
    return this;
  }

  @Override
  public Locks.Builder listener(LockListener listener) {
    this.listener = listener;
    return this;
  }

  @Override
  public Locks build() {
    Timeline time = new RealTime();
    String label = owner != null ? owner : ThisProcess.label();
    Store store;
    try {
      store = open(new StoreSettings(ttl, label, maxTtl), time);
    } catch (RuntimeException | Error e) {
      time.stop();
      throw e;
    }
    if (!mayLowerTtl && store.ttl().compareTo(ttl) < 0) {
      Warnings.log(
          ("the ttl is lowered from %d s to %d s, since this store can forget its locks and waits"
                  + " no longer after a restart: to raise it, give every client the same max-ttl")
              .formatted(ttl.toSeconds(), store.ttl().toSeconds()));
    }
    return new Engine(store, time, label, prefix, listener);
  }

  private Store open(StoreSettings settings, Timeline time) {
    long giveUpAt = time.nanoTime() + RECONNECT_FOR.toNanos();
    while (true) {
      try {
        return opener.open(settings);
      } catch (StoreException failure) {
        if (failure.isRefusal() || time.nanoTime() - giveUpAt >= 0) {
          throw Failures.unavailable(failure);
        }
      }
      time.awaitDone(new CompletableFuture<>(), RECONNECT_PAUSE.toNanos());
      if (Thread.currentThread().isInterrupted()) {
        throw new LockUnavailableException("interrupted while connecting", null);
      }
    }
  }
}
