package dev.locksmith.torture.workload;

import dev.locksmith.Lease;
import dev.locksmith.torture.history.Event;
import dev.locksmith.torture.history.Event.Kind;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Tells the rig the events of one call. Each is one write, so a kill leaves no half line. */
final class CallLog {
  private static final FileOutputStream RIG = new FileOutputStream(FileDescriptor.out);
  private static final AtomicLong CALLS = new AtomicLong();
  private static final long LOOK_EVERY = TimeUnit.MILLISECONDS.toNanos(200);

  final String id;

  CallLog(String client) {
    id = client + "." + CALLS.incrementAndGet();
  }

  CallLog tell(Kind kind, Object... words) {
    send(Event.now(id, kind, words));
    return this;
  }

  /** Keeps the lease for this long, or until it is lost, and tells when it was certainly held. */
  void keep(Lease lease, Duration time) throws InterruptedException {
    long until = System.nanoTime() + time.toNanos();
    // The time is read before the question, so a pause between the two can only shorten the span.
    for (Event held = Event.now(id, Kind.HELD); lease.isHeld(); held = Event.now(id, Kind.HELD)) {
      send(held);
      if (held.time() >= until) {
        return;
      }
      TimeUnit.NANOSECONDS.sleep(Math.min(LOOK_EVERY, until - held.time()));
    }
  }

  private static synchronized void send(Event event) {
    try {
      RIG.write((event + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
