package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.StoreException;
import org.assertj.core.api.AbstractThrowableAssert;

/** Checks failures that the caller must hear at once. */
final class Refusals {
  private Refusals() {}

  static AbstractThrowableAssert<?, ?> assertRefused(String uri) {
    return assertThatThrownBy(() -> Locks.connect(uri).close())
        .isInstanceOf(LockUnavailableException.class)
        .matches(e -> ((StoreException) e.getCause()).isRefusal(), "a refusal");
  }
}
