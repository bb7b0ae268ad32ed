package dev.locksmith.client.session;

import dev.locksmith.spi.Moment;
import dev.locksmith.spi.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Heartbeats, one in flight at a time. They renew all of a session's leases together: each lease
 * counts from the moment at which the last acknowledged one was sent.
 */
final class Pulse {
  /** Something that needs a heartbeat sent after it was added. */
  record Follower(Runnable acknowledged, Consumer<StoreException> failed) {}

  private List<Follower> onNext = new ArrayList<>();
  private List<Follower> onCurrent = new ArrayList<>();
  private @Nullable Moment inFlightSince;
  private long call;
  private @Nullable Moment renewedAt;
  private long lastSentAt;

  /** Returns when the session's ttl was last restarted, at the earliest; null without a session. */
  @Nullable Moment renewedAt() {
    return renewedAt;
  }

  void setRenewedAt(@Nullable Moment moment) {
    renewedAt = moment;
  }

  void follow(Follower follower) {
    onNext.add(follower);
  }

  boolean isDue(long now, long interval) {
    return inFlightSince == null && (!onNext.isEmpty() || now - lastSentAt >= interval);
  }

  void restartInterval(long now) {
    lastSentAt = now;
  }

  void sent(long call, Moment now) {
    this.call = call;
    inFlightSince = now;
    lastSentAt = now.nanos();
    onCurrent = onNext;
    onNext = new ArrayList<>();
  }

  boolean isAnswer(long call) {
    return inFlightSince != null && this.call == call;
  }

  /** Takes whether the server counted it for the session. */
  void answered(boolean renewed) {
    if (renewed && renewedAt != null) {
      renewedAt = inFlightSince;
    }
    inFlightSince = null;
    List<Follower> followers = onCurrent;
    onCurrent = new ArrayList<>();
    followers.forEach(follower -> follower.acknowledged().run());
  }

  boolean isUnansweredFor(long now, long nanos) {
    return inFlightSince != null && now - inFlightSince.nanos() > nanos;
  }

  void fail(StoreException failure) {
    inFlightSince = null;
    onCurrent.addAll(onNext);
    onNext.clear();
    onCurrent.forEach(follower -> follower.failed().accept(failure));
    onCurrent.clear();
  }
}
