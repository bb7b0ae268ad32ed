package dev.locksmith.cli.ui;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.cli.ui.Listing.Order;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListingTest {
  private final Listing few =
      new Listing(
          List.of(
              LockInfo.exclusive("a.*", "web-1", 1, ofSeconds(1), ofSeconds(9)).withWaiters(0),
              LockInfo.exclusive("Émile", "web-1", 2, ofSeconds(2), ZERO).withWaiters(3),
              LockInfo.exclusive("Émile", "WEB-2", 3, ofSeconds(3), ZERO).withWaiters(3)));

  @Test
  void aNameInSeveralRowsIsOneLockWithOneQueue() {
    assertThat(few.totals()).isEqualTo(new Listing.Totals(2, 3, 1, 3, true));
  }

  @Test
  void searchTakesPlainTextInAnyCaseFromNamesAndOwners() {
    assertThat(tokens(" éMI ", Order.NAME)).containsExactly(2L, 3L);
    assertThat(tokens("web-2", Order.NAME)).containsExactly(3L);
    assertThat(tokens(".*", Order.NAME)).containsExactly(1L);
  }

  @Test
  void numbersSortLargestFirst() {
    assertThat(tokens("", Order.AGE)).containsExactly(3L, 2L, 1L);
    assertThat(tokens("", Order.WAITERS)).containsExactly(2L, 3L, 1L);
    assertThat(tokens("", Order.HOLD)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aHundredThousandLocksComeAPageAtATime() {
    Listing many =
        new Listing(
            IntStream.range(100_000, 200_000)
                .mapToObj(n -> LockInfo.exclusive("job/" + n, "me", n, ZERO, ZERO))
                .toList());

    Listing.Page beyondTheEnd = many.page("", Order.NAME, Integer.MAX_VALUE);
    assertThat(beyondTheEnd.offset()).isEqualTo(99_900);
    assertThat(beyondTheEnd.rows()).hasSize(100);
    assertThat(many.page("job/19999", Order.NAME, -100).matches()).isEqualTo(10);
    assertThat(many.totals().queues()).isFalse();
  }

  private List<Long> tokens(String search, Order order) {
    return few.page(search, order, 0).rows().stream().map(LockInfo::token).toList();
  }
}
