package dev.locksmith.client.session;

import dev.locksmith.spi.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What an event has to tell the engine. It is told afterwards, outside the store's monitor. */
final class Effects {
  private List<Runnable> due = new ArrayList<>();

  void add(Runnable effect) {
    due.add(effect);
  }

  <T> void complete(CompletableFuture<T> future, T value) {
    due.add(() -> future.complete(value));
  }

  void fail(CompletableFuture<?> future, StoreException failure) {
    due.add(() -> future.completeExceptionally(failure));
  }

  List<Runnable> take() {
    if (due.isEmpty()) {
      return List.of();
    }
    List<Runnable> taken = due;
    due = new ArrayList<>();
    return taken;
  }
}
