package dev.locksmith;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExclusiveTimePeriodLockTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration SHORT = Duration.ofMillis(600);

  @AutoClose final Locks ours = Locks.connect("memory:");
  @AutoClose final Locks theirs = Locks.connect("memory:");
  private final String name = "period-" + UUID.randomUUID();
  private final ExclusiveTimePeriodLock rival = new ExclusiveTimePeriodLock(theirs, name, HOUR);

  @Test
  void itsHolderRunsAgainAndOthersDoNotEvenAfterItExits() throws Exception {
    ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(ours, name, HOUR);
    Optional<Long> token = run(lock);
    assertThat(run(rival)).isEmpty();
    assertThat(run(lock)).isPresent().isEqualTo(token);
    ours.close();
    assertThat(run(rival)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePeriodCountsFromTheLastCall(boolean holderExits) throws Exception {
    ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(ours, name, SHORT);
    assertThat(run(lock)).isPresent();
    Thread.sleep(SHORT.toMillis() / 2);
    long lastCall = System.nanoTime();
    assertThat(run(lock)).isPresent();
    if (holderExits) {
      ours.close();
    }
    theirs.lock(name).acquire().close();
    assertThat(System.nanoTime() - lastCall).isGreaterThanOrEqualTo(SHORT.toNanos());
  }

  @Test
  void callsExactlyAPeriodApartAreNeverSkipped() throws Exception {
    ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(ours, name, Duration.ofMillis(5));
    for (int i = 0; i < 100; i++) {
      assertThat(run(lock)).isPresent();
      Thread.sleep(5);
    }
  }

  @Test
  void aFailedBodyReleases() throws Exception {
    ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(ours, name, HOUR);
    assertThat(run(lock)).isPresent();
    IOException failure = new IOException();
    assertThatThrownBy(
            lock.tryToAcquireOrRenew(lease -> CompletableFuture.failedFuture(failure))::get)
        .hasCause(failure);
    assertThat(run(rival)).isPresent();
  }

  @Test
  void aBodyThatOutlastsThePeriodIsNotOverlapped() throws Exception {
    ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(ours, name, SHORT);
    assertThat(run(lock)).isPresent();
    CompletableFuture<String> body = new CompletableFuture<>();
    CompletableFuture<Optional<String>> result = lock.tryToAcquireOrRenew(lease -> body);
    await().until(() -> body.getNumberOfDependents() > 0);
    Thread.sleep(SHORT.toMillis() * 2);
    assertThat(run(rival)).isEmpty();
    assertThat(run(lock)).isEmpty();
    body.complete("done");
    assertThat(result.get()).contains("done");
    assertThat(run(rival)).isPresent();
  }

  @Test
  void aLostLockIsNeverRenewed() throws Exception {
    try (Locks brief = Locks.builder("memory:").ttl(Duration.ofSeconds(2)).build()) {
      ExclusiveTimePeriodLock lock = new ExclusiveTimePeriodLock(brief, name, HOUR);
      assertThat(run(lock)).isPresent();
      theirs.evict(name);
      assertThat(run(rival)).isPresent();
      assertThat(run(lock)).isEmpty();
    }
  }

  private static Optional<Long> run(ExclusiveTimePeriodLock lock) throws Exception {
    return lock.tryToAcquireOrRenew(lease -> completedFuture(lease.token())).get();
  }
}
