package dev.locksmith;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.spi.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LockKeeperTest {
  @AutoClose final Locks locks = Locks.connect("memory:");
  private final String name = "keeper-" + UUID.randomUUID();
  private final LockKeeper keeper = new LockKeeper(locks, name, Duration.ofHours(1));
  private final LockKeeper rival = new LockKeeper(locks, name, Duration.ofHours(1));
  private final CompletableFuture<String> body = new CompletableFuture<>();

  @Test
  void holdsUntilTheBodysStageEnds() throws Exception {
    CompletableFuture<Optional<String>> result = keeper.tryLock(lease -> body);
    await().until(keeper::isLocked);
    assertThat(runs(rival)).isFalse();
    assertThat(runs(keeper)).isFalse();
    assertThat(rival.isLocked()).isFalse();
    assertThat(keeper.isLocked()).isTrue();

    body.complete("done");
    assertThat(result.get()).contains("done");
    assertThat(keeper.isLocked()).isFalse();
    assertThat(runs(rival)).isTrue();
  }

  @Test
  void releasesWhenTheBodyFailsThrowsOrGivesNull() throws Exception {
    IOException failure = new IOException();
    assertThatThrownBy(keeper.tryLock(lease -> CompletableFuture.failedFuture(failure))::get)
        .hasCause(failure);
    assertThatThrownBy(keeper.tryLock(lease -> completedFuture(Integer.parseInt(name)))::get)
        .hasCauseInstanceOf(NumberFormatException.class);
    assertThatThrownBy(keeper.tryLock(lease -> completedFuture(null))::get)
        .hasMessageContaining("would read as \"busy\"");
    assertThat(runs(rival)).isTrue();
  }

  @Test
  void othersTakeOverAfterItsTimeAndItHearsOfThat() throws Exception {
    Duration cap = Duration.ofMillis(500);
    CompletableFuture<Lease> started = new CompletableFuture<>();
    long asked = System.nanoTime();
    CompletableFuture<Optional<String>> result =
        new LockKeeper(locks, name, cap)
            .tryLock(
                lease -> {
                  started.complete(lease);
                  return body;
                });
    started.get();
    Lease successor = locks.lock(name).acquire();
    assertThat(System.nanoTime() - asked).isGreaterThanOrEqualTo(cap.toNanos());

    body.complete("late");
    assertThatThrownBy(result::get).hasCauseInstanceOf(LockLostException.class);
    assertThat(runs(rival)).isFalse();
    successor.close();
  }

  @Test
  void cancellingTheResultKeepsTheLockUnderARunningBody() throws Exception {
    CompletableFuture<Optional<String>> result = keeper.tryLock(lease -> body);
    await().until(keeper::isLocked);
    result.cancel(true);
    assertThat(runs(rival)).isFalse();
    body.complete("done");
    await().until(() -> runs(rival));
  }

  @Test
  void aStoreThatRefusesIsNotBusy() {
    FakeStore store = new FakeStore();
    store.acquire = FakeStore.fail(StoreException.refusal("wrong password", null));
    try (Locks refusing = store.connect(Duration.ofSeconds(10))) {
      assertThatThrownBy(() -> runs(new LockKeeper(refusing, name, Duration.ofHours(1))))
          .hasCauseInstanceOf(LockUnavailableException.class);
    }
  }

  private static boolean runs(LockKeeper keeper) throws Exception {
    return keeper.tryLock(lease -> completedFuture(true)).get().isPresent();
  }
}
