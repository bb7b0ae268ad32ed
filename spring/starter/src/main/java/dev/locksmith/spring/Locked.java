package dev.locksmith.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a lock. The lock covers the method's transaction and any {@code
 * CompletableFuture} that it returns; for a {@code Mono}, a {@code Flux} or a Kotlin coroutine, it
 * covers each subscription. If the lock is lost, the method is interrupted or cancelled, its
 * transactions roll back, and its caller gets {@link dev.locksmith.LockLostException}, or {@link
 * LockLostAfterCommitException} if one had committed.
 *
 * <pre>{@code
 * @Locked("order/#{#id}")
 * public void ship(long id) { ... }
 * }</pre>
 *
 * <p>On a {@code @Scheduled} method, each firing runs on only one instance, and is recorded as a
 * run of a {@link dev.locksmith.Job}. A call from inside the same object would pass Spring's proxy
 * by, so start-up fails for a class that makes one. Every text attribute may use {@code
 * ${property}} placeholders, and durations are written as {@code 500ms}, {@code 5m} or {@code
 * PT1H}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Locked {
  /**
   * The lock's name. Each {@code #{…}} is an expression over the arguments and the bean. One that
   * gives a collection or an array makes a name of each element, as in {@link #names}.
   */
  String value() default "";

  /**
   * Several names in place of {@link #value}, which are locked all together or not at all. Calls
   * cannot deadlock, in whatever order they give the names, and repeats count once.
   */
  String[] names() default {};

  /** Lets any number of such calls run together, though never beside an exclusive one. */
  boolean shared() default false;

  /**
   * Lets up to so many calls run together: 1 to 1,000. All users of the name must give the same
   * number.
   */
  int permits() default 0;

  /** What happens when another holds the lock. A store that does not answer is never "busy". */
  WhenBusy whenBusy() default WhenBusy.WAIT;

  /**
   * How long to wait. By default {@code WAIT} has no limit, and the others make one attempt. A
   * firing waits no longer than until the next, and for its own earlier run only if this is set.
   */
  String waitFor() default "";

  /** Keeps the lock taken this long from the grant, even if the method ends sooner. */
  String holdAtLeast() default "";

  /** Gives the lock up as lost this long after the grant. */
  String holdAtMost() default "";

  /**
   * How many more attempts a firing gets, on any instance, after one has failed, lost its lock or
   * died: 0 to 100. Only a {@code @Scheduled} method that repeats can have any.
   */
  int retries() default 0;

  /** The least time between the attempts of a firing; by default 10 s. */
  String retryDelay() default "";

  /** What a call does about a lock that is taken. */
  enum WhenBusy {
    /** Waits its turn, and throws as {@link #THROW} does if {@link Locked#waitFor} runs out. */
    WAIT,
    /**
     * Returns without running. The method must return {@code void}, an {@code Optional}, a future
     * of either, or a reactive type that can be empty.
     */
    SKIP,
    /** Throws {@link dev.locksmith.LockBusyException}. */
    THROW
  }
}
