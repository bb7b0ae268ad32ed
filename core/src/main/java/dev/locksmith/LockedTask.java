package dev.locksmith;

/**
 * Work to do under a lease.
 *
 * @param <T> what it returns
 * @param <E> what it may throw
 */
@FunctionalInterface
public interface LockedTask<T, E extends Exception> {
  /** Does the work. It must not return null, which its caller could not tell from "busy". */
  T run(Lease lease) throws E;
}
