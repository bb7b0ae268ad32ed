package dev.locksmith;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixTest {
  private static final Schedule YEARLY = Schedule.everyMonths(12);

  @TempDir Path dir;
  private final List<Locks> opened = new ArrayList<>();

  private Locks under(String prefix) {
    opened.add(Locks.builder("file:" + dir).prefix(prefix).build());
    return opened.get(opened.size() - 1);
  }

  @AfterEach
  void close() {
    opened.forEach(Locks::close);
  }

  @Test
  void aPrefixThatStartsAnotherSharesNothingWithIt() throws Exception {
    Locks prod = under("prod");
    Locks prod2 = under("prod2");
    Lease theirs = prod2.lock("x").acquire();
    prod2.job("y", YEARLY).run(attempt -> {});
    for (String name : List.of("x", "2x", "2/x")) {
      prod.lock(name).tryAcquire().orElseThrow().close();
      assertThat(prod.evict(name)).isFalse();
    }
    assertThat(prod.list()).isEmpty();
    assertThat(prod.jobs()).isEmpty();
    assertThat(theirs.isHeld()).isTrue();
  }

  @Test
  void callersSeeNamesAsTheyGaveThem() throws Exception {
    Locks locks = under("prod");
    assertThat(locks.lock("prod/a").acquire().name()).isEqualTo("prod/a");
    assertThat(locks.semaphore("b", 2).acquire().name()).isEqualTo("b");
    DistributedLock both = locks.lockAll("d", "c");
    Lease set = both.acquire();
    assertThat(List.of(both.name(), set.name())).containsOnly("c, d");
    assertThat(set.tokenOf("c")).isEqualTo(locks.holders("c").get(0).token());
    assertThat(locks.list()).extracting(LockInfo::name).containsExactly("b", "c", "d", "prod/a");
    assertThat(locks.list("p")).extracting(LockInfo::name).containsExactly("prod/a");
    Lease once = locks.lock("e").oncePer(Duration.ofDays(365)).acquire();
    assertThat(once.name()).isEqualTo("e");
    assertThat(once.tokenOf("e")).isEqualTo(once.token());
    assertThat(locks.jobs()).extracting(JobInfo::name).containsExactly("e");
    assertThat(locks.job("f", YEARLY).name()).isEqualTo("f");
  }

  @Test
  void aClientWithoutAPrefixHasTheSameJobUnderItsWholeName() throws Exception {
    Locks prod = under("prod/");
    Locks all = under("");
    prod.job("billing", YEARLY)
        .run(
            attempt -> {
              assertThat(attempt.name()).isEqualTo("billing");
              assertThat(all.jobInfo("prod/billing").orElseThrow().state())
                  .isEqualTo(JobInfo.State.RUNNING);
            });
    assertThat(all.job("prod/billing", YEARLY).run(attempt -> {})).isEqualTo(JobResult.ELSEWHERE);
    assertThat(all.resetJob("prod/billing")).isTrue();
    assertThat(prod.job("billing", YEARLY).run(attempt -> {})).isEqualTo(JobResult.RAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"prod\r", " prod", "\uFEFFprod", "team/prod", "/", "a@b"})
  void anUnclearPrefixIsRefused(String prefix) {
    assertThatThrownBy(() -> under(prefix))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("the prefix ");
  }

  @Test
  void aNameIsNeverEmptyOrShortened() {
    Locks locks = under("p".repeat(64));
    assertThatThrownBy(() -> locks.lock("")).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> locks.semaphore("n".repeat(126), 2)).hasMessageContaining("190 bytes");
    assertThat(locks.semaphore("n".repeat(125), 2).tryAcquire()).isPresent();
    assertThat(locks.list()).extracting(LockInfo::name).containsExactly("n".repeat(125));
  }
}
