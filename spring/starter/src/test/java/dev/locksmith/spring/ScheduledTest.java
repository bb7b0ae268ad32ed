package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Lease;
import java.time.Duration;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.config.ScheduledTaskHolder;

/** The schedules are yearly, and the tests fire the scheduler's own tasks. */
class ScheduledTest extends ContextTest {
  private static final String YEARLY = "0 0 0 1 1 *";
  private static final Queue<String> RUNS = new ConcurrentLinkedQueue<>();

  @EnableScheduling
  static class Jobs {
    @Scheduled(cron = YEARLY)
    @Locked("${job}")
    public int bill() {
      RUNS.add("bill");
      return 1;
    }

    @Scheduled(cron = YEARLY)
    @Locked("${job}")
    public void archive() {
      RUNS.add("archive");
    }
  }

  @EnableAsync
  @EnableScheduling
  static class Background {
    @Async
    @Scheduled(fixedRateString = "${rate:3650d}", initialDelayString = "1d")
    @Locked("${job}")
    public void run() {
      RUNS.add("background");
    }
  }

  private final String job = UUID.randomUUID().toString();

  @BeforeEach
  void nameTheJob() {
    RUNS.clear();
    properties.put("job", job);
  }

  private static void fire(ConfigurableApplicationContext instance) {
    instance
        .getBean(ScheduledTaskHolder.class)
        .getScheduledTasks()
        .forEach(each -> each.getTask().getRunnable().run());
  }

  @Test
  void eachJobRunsOnceThoughTheSecondInstanceFiresAfterItHasEnded() {
    var first = start(Jobs.class);
    var second = start(Jobs.class);
    fire(first);
    first.close();
    fire(second);
    assertThat(RUNS).containsExactlyInAnyOrder("bill", "archive");
  }

  @Test
  void theWinnerWaitsForARunThatIsStillGoing() throws Exception {
    var instance = start(Jobs.class);
    Future<?> firing;
    try (Lease earlierRun = other.lock(job).acquire()) {
      firing = threads.submit(() -> fire(instance));
      awaitWaiter();
      assertThat(RUNS).isEmpty();
    }
    firing.get();
    assertThat(RUNS).hasSize(2);
  }

  @Test
  void aCallByTheApplicationIsNoFiring() {
    var instance = start(Jobs.class);
    instance.getBean(Jobs.class).archive();
    fire(instance);
    instance.getBean(Jobs.class).archive();
    assertThat(RUNS).containsExactlyInAnyOrder("archive", "archive", "archive", "bill");
  }

  @Test
  void anAsyncJobIsClaimedToo() {
    fire(start(Background.class));
    until(() -> RUNS.size() == 1);
    fire(start(Background.class));
    await().during(Duration.ofMillis(300)).until(() -> RUNS.size() == 1);
  }
}
