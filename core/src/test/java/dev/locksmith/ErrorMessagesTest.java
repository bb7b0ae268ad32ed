package dev.locksmith;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreOpener;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorMessagesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://:hunter2@host           | need the artifact dev.locksmith:locksmith-redis
          jdbc:postgresql://u:hunter2@h/d | need the artifact dev.locksmith:locksmith-jdbc
          reddis://:hunter2@host          | no backend has the URI scheme "reddis"
          /var/lock                       | starts with a scheme
          ''                              | starts with a scheme
          memory://u:hunter2@host         | takes no host or path
          memory:?password=hunter2        | has no option "password"; it takes none
          file://var/lock                 | after three slashes
          file:locks                      | after three slashes
          file:///tmp/x?ttl=5             | has no option "ttl"; it takes timeout, beside every backend's evictable and max-ttl
          redis://:hunter2%@host?a=%      | write it as %25
          redis://u:hunter2/x@host        | write / as %2F
          """)
  void aBadUriNamesItsFaultAndNoPassword(String uri, String fault) {
    Throwable failure = catchThrowable(() -> Locks.connect(uri));
    assertThat(failure).isInstanceOf(IllegalArgumentException.class).hasNoCause();
    assertThat(failure.getMessage()).contains(fault).doesNotContain("hunter2", "\n");
  }

  @Test
  void badSettingsAreRefusedBeforeAnythingIsAsked() {
    Locks.Builder builder = Locks.builder("memory:");
    assertThatThrownBy(() -> builder.ttl(Duration.ofMillis(999)))
        .hasMessageContaining("1 s and 60 s");
    assertThatThrownBy(() -> builder.ttl(Duration.ofMillis(60_001))).hasMessageContaining("60 s");
    assertThatThrownBy(() -> builder.owner("")).hasMessageContaining("an owner must be 1 to 254");
    try (Locks locks = builder.build()) {
      DistributedLock lock = locks.lock("job");
      Duration minute = Duration.ofMinutes(1);
      assertThatThrownBy(() -> lock.holdAtLeast(minute.negated())).hasMessageContaining("negative");
      assertThatThrownBy(() -> lock.holdAtMost(Duration.ZERO)).hasMessageContaining("positive");
      assertThatThrownBy(() -> lock.holdAtMost(minute).holdAtLeast(minute.plusMillis(1)))
          .hasMessageContaining("must not exceed");
    }
  }

  @Test
  void connectingIsRetriedAfterAnOutageButNotAfterARefusal() {
    AtomicInteger tries = new AtomicInteger();
    StoreOpener opener =
        settings -> {
          throw tries.incrementAndGet() == 1
              ? StoreException.outage("no route", null)
              : StoreException.refusal("wrong password", null);
        };
    assertThatThrownBy(Locks.builder(opener)::build)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessage("wrong password");
    assertThat(tries).hasValue(2);
  }

  @Test
  void aNameCannotForgeALogLine() throws Exception {
    try (Locks locks = Locks.connect("memory:")) {
      Lease lease = locks.lock("a\nb\033[2J").acquire();
      lease.close();
      assertThatThrownBy(lease::checkHeld).hasMessage("lock \"a\\x0ab\\x1b[2J\" was released");
    }
  }
}
