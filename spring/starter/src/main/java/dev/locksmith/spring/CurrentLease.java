package dev.locksmith.spring;

import dev.locksmith.Lease;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Gives a {@link Locked} method its lease, for the fencing token. */
public final class CurrentLease {
  private static final ThreadLocal<Lease> CURRENT = new ThreadLocal<>();

  private CurrentLease() {}

  /**
   * Returns the lease of the innermost locked method on this thread. Do not close it.
   *
   * @throws IllegalStateException if no such method is running
   */
  public static Lease get() {
    Lease lease = CURRENT.get();
    if (lease == null) {
      throw new IllegalStateException(
          "this thread is in no @Locked method; a call from inside the same bean takes no lock");
    }
    return lease;
  }

  static @Nullable Object proceedUnder(Lease lease, MethodInvocation invocation) throws Throwable {
    Lease outer = CURRENT.get();
    CURRENT.set(lease);
    try {
      return invocation.proceed();
    } finally {
      if (outer == null) {
        CURRENT.remove();
      } else {
        CURRENT.set(outer);
      }
    }
  }
}
