package dev.locksmith.spring.rows;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.spring.rows.RowSource.RowAnswer;
import dev.locksmith.spring.threads.SideThreads;
import dev.locksmith.support.Causes;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Takes ShedLock's row for an exclusive lock that the caller holds. The lock always comes first,
 * and whoever then gets the row runs, so old and new instances cannot both stand back.
 *
 * <p>This must load without ShedLock on the class path.
 */
public final class ShedLockRows {
  public static final Duration POLL = Duration.ofMillis(250);
  private static final Duration FOR_AN_ANSWER = Duration.ofSeconds(5);
  private static final Duration BETWEEN_EXTENSIONS = Duration.ofMinutes(1);
  private static final Duration FOR_A_WHOLE_RUN = Duration.ofHours(1);

  final RowSource source;
  private final Duration lasts;

  ShedLockRows(RowSource source, @Nullable Duration lockAtMostFor) {
    this.source = source;
    lasts =
        Objects.requireNonNullElse(
            lockAtMostFor, source.canExtend() ? BETWEEN_EXTENSIONS : FOR_A_WHOLE_RUN);
    LogFactory.getLog(ShedLockRows.class).info("Also taking ShedLock's locks, in " + source);
  }

  /**
   * Tries once, as {@link RowSource#take} does. That runs on a side thread, outside the caller's
   * transaction and out of reach of its interrupts.
   *
   * @throws LockUnavailableException if ShedLock's store failed or did not answer
   */
  public RowAnswer take(
      String name, Duration holdAtLeast, Duration linger, @Nullable Duration firingsAge) {
    RowTerms terms = new RowTerms(name, source.canExtend(), lasts, holdAtLeast, linger);
    CompletableFuture<RowAnswer> asked =
        CompletableFuture.supplyAsync(() -> source.take(terms, firingsAge), SideThreads.POOL);
    try {
      return asked.copy().orTimeout(FOR_AN_ANSWER.toNanos(), TimeUnit.NANOSECONDS).join();
    } catch (CompletionException e) {
      var unused = asked.thenAccept(ShedLockRows::giveBack);
      String why = Objects.requireNonNullElse(Causes.root(e).getMessage(), "no answer");
      throw new LockUnavailableException(
          "could not take ShedLock's row %s in %s: %s"
              .formatted(Text.quoted(name), source, Text.printable(why)),
          Causes.unwrapped(e));
    }
  }

  private static void giveBack(RowAnswer late) {
    HeldRow row = late.row();
    if (row != null) {
      row.giveBack();
      var unused = row.release();
    }
  }
}
