package dev.locksmith.cli.ui;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.cli.ui.LockBoard.Holder;
import dev.locksmith.cli.ui.Selection.Slice;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockBoardTest {
  private static final Selection ALL = new Selection("", "name", false, 0);

  private final LockBoard few =
      listing(
          LockInfo.exclusive("a.*\n", "web\t1", 1, ofSeconds(1), ofSeconds(9)).withWaiters(0),
          LockInfo.exclusive("Émile", "web-1", 2, ofSeconds(2), ZERO).withWaiters(3),
          LockInfo.exclusive("Émile", "WEB-2", 3, ofSeconds(3), ZERO).withWaiters(3));

  @Test
  void aNameInSeveralRowsIsOneLockWithOneQueue() {
    assertThat(few.totals()).isEqualTo(new LockBoard.Totals(2, 3, 1, 3, true));
  }

  @Test
  void searchTakesPlainTextInAnyCaseFromNamesAndOwnersAsTheyAreShown() {
    assertThat(found(" éMI ")).containsExactly(2L, 3L);
    assertThat(found("web-2")).containsExactly(3L);
    assertThat(found(".*")).containsExactly(1L);
    assertThat(found("a.*\\x0a")).containsExactly(1L);
    assertThat(found("web\\x091")).containsExactly(1L);
  }

  @Test
  void eachOrderCanBeReversed() {
    assertThat(tokens(new Selection("", "age", false, 0))).containsExactly(1L, 2L, 3L);
    assertThat(tokens(new Selection("", "age", true, 0))).containsExactly(3L, 2L, 1L);
    assertThat(tokens(new Selection("", "waiters", true, 0))).containsExactly(2L, 3L, 1L);
    assertThat(tokens(new Selection("", "hold", true, 0))).containsExactly(1L, 2L, 3L);
    assertThat(tokens(new Selection("", "name", true, 0))).containsExactly(2L, 3L, 1L);
  }

  @Test
  void aGrantAgesThroughAFailoverThatTheStoreDidNotCount() {
    LockBoard before = listing(LockInfo.exclusive("held", "me", 7, ofSeconds(60), ZERO));
    List<LockInfo> later =
        List.of(
            LockInfo.exclusive("held", "me", 7, ofSeconds(62), ZERO),
            LockInfo.exclusive("held", "me", 8, ofSeconds(1), ZERO));

    assertThat(new LockBoard(later, ofSeconds(17).toNanos(), before).page(ALL).rows())
        .extracting(Holder::age)
        .containsExactly(Duration.ofSeconds(77), ofSeconds(1));
  }

  @Test
  void manyLocksComeAPageAtATime() {
    LockBoard many =
        listing(
            IntStream.range(10_000, 20_000)
                .mapToObj(n -> LockInfo.exclusive("job/" + n, "me", n, ZERO, ZERO))
                .toArray(LockInfo[]::new));

    Slice<Holder> beyondTheEnd = many.page(new Selection("", "name", false, Integer.MAX_VALUE));
    assertThat(beyondTheEnd.offset()).isEqualTo(9_900);
    assertThat(beyondTheEnd.rows()).hasSize(100);
    assertThat(many.page(new Selection("job/1999", "name", false, -100)).matches()).isEqualTo(10);
    assertThat(many.totals().queues()).isFalse();
  }

  private static LockBoard listing(LockInfo... byName) {
    return new LockBoard(List.of(byName), 0, null);
  }

  private List<Long> found(String search) {
    return tokens(new Selection(search, "name", false, 0));
  }

  private List<Long> tokens(Selection selection) {
    return few.page(selection).rows().stream().map(holder -> holder.lock().token()).toList();
  }
}
