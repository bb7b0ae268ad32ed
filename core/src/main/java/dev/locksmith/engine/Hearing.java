package dev.locksmith.engine;

import dev.locksmith.Lease;
import dev.locksmith.LockListener;
import dev.locksmith.engine.time.Warnings;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the client's {@link LockListener} of one call, and keeps its failures from the caller. */
final class Hearing {
  private static final Hearing NONE = new Hearing(null);

  private final LockListener.@Nullable Call call;
  private final AtomicBoolean ended = new AtomicBoolean();

  private Hearing(LockListener.@Nullable Call call) {
    this.call = call;
  }

  static Hearing begin(@Nullable LockListener listener, String name, LockListener.Use use) {
    try {
      return listener == null ? NONE : new Hearing(listener.asked(name, use));
    } catch (RuntimeException | LinkageError | AssertionError e) {
      log(e);
      return NONE;
    }
  }

  boolean hasListener() {
    return call != null;
  }

  /** Takes null for "busy". */
  void answered(@Nullable Lease lease) {
    if (call == null) {
      return;
    }
    if (lease == null) {
      tell(LockListener.Call::busy);
    } else {
      tell(LockListener.Call::granted);
      lease.onLost(() -> leaseEnded(true));
    }
  }

  void failed(Throwable cause) {
    tell(heard -> heard.failed(cause));
  }

  /** Only the first end counts. */
  void leaseEnded(boolean lost) {
    if (call != null && !ended.getAndSet(true)) {
      tell(lost ? LockListener.Call::lost : LockListener.Call::released);
    }
  }

  private void tell(Consumer<LockListener.Call> event) {
    try {
      if (call != null) {
        event.accept(call);
      }
    } catch (RuntimeException | LinkageError | AssertionError e) {
      log(e);
    }
  }

  private static void log(Throwable failure) {
    Warnings.log("a LockListener failed", failure);
  }
}
