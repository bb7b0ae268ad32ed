package dev.locksmith.cli.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockUnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WatchedTest {
  @Test
  void aSlowStoreIsAskedOnceAndHoldsNobodyUp() {
    List<Runnable> questions = new ArrayList<>();
    Watched<String> watched = new Watched<>(() -> "answer", questions::add);

    assertThat(watched.read().value()).isNull();
    assertThat(watched.read().value()).isNull();
    assertThat(questions).hasSize(1);
    questions.get(0).run();
    assertThat(watched.read().value()).isEqualTo("answer");
  }

  @Test
  void aFailureKeepsTheLastAnswerAndItsTime() {
    AtomicBoolean down = new AtomicBoolean();
    Watched<String> watched =
        new Watched<>(
            () -> {
              if (down.get()) {
                throw new LockUnavailableException("down", null);
              }
              return "answer";
            },
            Runnable::run);
    long readAt = watched.read().readAtNanos();

    down.set(true);
    watched.expire();
    assertThat(watched.read()).isEqualTo(new Watched.Reading<>("answer", readAt, "down"));
  }
}
