package dev.locksmith.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On files, where each permit is a lock. */
class DerivedNamesTest {
  private Locks locks;

  @BeforeEach
  void connect(@TempDir Path folder) {
    locks = Locks.connect(folder.toUri().toString());
  }

  @AfterEach
  void close() {
    locks.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x@permit:0",
        "a@b@permit:999",
        "x@once:P1D:2027-03-14",
        "x@once:PT5M:2027-03-14T03:30:00Z",
        "x@firing:Billing.bill:2027-03-14T03:00"
      })
  void noCallTakesADerivedNameFromAUser(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> locks.lock(name))
        .withMessageContaining("choose one without");
    assertThatIllegalArgumentException().isThrownBy(() -> locks.sharedLock(name));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.semaphore(name, 2));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.lockAll("a", name));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.elect(name));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.job(name, Schedule.everyWeeks(1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"x@example.com", "x@permit:", "x@permit:0a", "x@permit:1000", "x@once:x"})
  void aNameThatOnlyResemblesOneIsALockOfItsOwn(String name) throws Exception {
    try (Lease lease = locks.lock(name).acquire()) {
      assertThat(locks.list()).extracting(LockInfo::name).containsExactly(name);
      assertThat(locks.evict("x")).isFalse();
      assertThat(locks.semaphore("x", 1).tryAcquire()).isPresent();
    }
  }

  @Test
  void aFiringKeepsItsStoredNameAndCanBeEvictedByIt() throws Exception {
    String stored = "billing@firing:Billing.bill:2027-03-14T03:00";
    Schedule firing =
        new Schedule() {
          @Override
          public String text() {
            return "0 0 3 * * *";
          }

          @Override
          public Period periodAt(Instant time, ZoneId zone) {
            return new Period("Billing.bill", "2027-03-14T03:00", time, time.plusSeconds(3600));
          }
        };
    locks.job("billing/bill", firing).under(locks.lock("billing")).run(attempt -> {});
    assertThat(locks.list()).extracting(LockInfo::name).containsExactly(stored);
    assertThat(locks.evict(stored)).isTrue();
  }
}
