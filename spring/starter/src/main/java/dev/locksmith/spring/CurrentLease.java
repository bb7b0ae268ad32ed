package dev.locksmith.spring;

import dev.locksmith.Lease;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Gives a {@link Locked} method its lease, for the fencing token. The operators of a reactive
 * method run on any thread, and find it in Reactor's context under the key {@code Lease.class}.
 */
public final class CurrentLease {
  /** The time for which a lease is {@linkplain #bind bound}. */
  public interface Binding extends AutoCloseable {
    /** Brings back what was current before. Call it on the thread that bound the lease. */
    @Override
    void close();
  }

  /**
   * One locked method that a thread works for.
   *
   * @param run null for a lease that a test has bound
   * @param lends whether a nested call may borrow its locks, and need not wait for them
   */
  record Frame(Lease lease, @Nullable MethodRun run, boolean lends) {
    static Frame of(MethodRun run) {
      return new Frame(run.lease, run, true);
    }

    boolean isOver() {
      return run != null && run.isOver();
    }
  }

  /** The outermost comes first. */
  private static final ThreadLocal<List<Frame>> FRAMES = new ThreadLocal<>();

  private CurrentLease() {}

  /**
   * Returns the lease of the innermost locked method on this thread. Do not close it.
   *
   * @throws IllegalStateException if no such method is running
   */
  public static Lease get() {
    List<Frame> frames = requireFrames();
    return frames.get(frames.size() - 1).lease();
  }

  /**
   * Returns an executor whose tasks are part of the locked method that runs on this thread: they
   * can {@link #get} its lease, and their transactions roll back if that is lost. The method, or
   * the future that it returns, must wait for them.
   *
   * @throws IllegalStateException if no such method is running
   */
  public static Executor carriedTo(Executor executor) {
    List<Frame> frames = requireFrames();
    return task ->
        executor.execute(
            () -> {
              try (Binding carried = add(frames)) {
                task.run();
              }
            });
  }

  /**
   * Makes the lease this thread's current one, so that a unit test can call a locked method without
   * Spring. It takes no lock, guards no transaction, and leaves the lease open.
   *
   * <pre>{@code
   * try (Lease lease = locks.lock("order/7").acquire();
   *     var bound = CurrentLease.bind(lease)) {
   *   new Orders().ship(7);
   * }
   * }</pre>
   */
  public static Binding bind(Lease lease) {
    return add(List.of(new Frame(Objects.requireNonNull(lease), null, false)));
  }

  private static List<Frame> requireFrames() {
    List<Frame> frames = frames();
    if (frames.isEmpty()) {
      throw new IllegalStateException(
          "this thread is in no @Locked method; a call from inside the same bean takes no lock");
    }
    return frames;
  }

  static List<Frame> frames() {
    List<Frame> frames = FRAMES.get();
    return frames == null ? List.of() : joined(frames, List.of());
  }

  /** Returns those of both that are still going. One that is in both counts as inner. */
  static List<Frame> joined(List<Frame> outer, List<Frame> inner) {
    return Stream.concat(outer.stream().filter(frame -> !inner.contains(frame)), inner.stream())
        .filter(frame -> !frame.isOver())
        .toList();
  }

  static List<MethodRun> runs() {
    return runsOf(frames());
  }

  static List<MethodRun> runsOf(List<Frame> frames) {
    return frames.stream().flatMap(frame -> Stream.ofNullable(frame.run())).distinct().toList();
  }

  static Lenders lendersOf(List<Frame> frames) {
    return new Lenders(runsOf(frames.stream().filter(Frame::lends).toList()));
  }

  static @Nullable Object proceedUnder(List<Frame> more, MethodInvocation invocation)
      throws Throwable {
    try (Binding bound = add(more)) {
      return invocation.proceed();
    }
  }

  private static Binding add(List<Frame> more) {
    return replace(joined(frames(), more));
  }

  /** Makes these the thread's only frames. */
  static Binding replace(List<Frame> frames) {
    List<Frame> before = FRAMES.get();
    FRAMES.set(frames);
    return before == null ? FRAMES::remove : () -> FRAMES.set(before);
  }
}
