package dev.locksmith.spring;

import static dev.locksmith.JobRun.Outcome.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.LockInfo;
import dev.locksmith.Schedule.Period;
import dev.locksmith.spring.timetable.Firing;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/** Which calls are firings, and what each is called. */
class ScheduledTest extends FiringTest {
  static class Archive {
    @Autowired Work work;

    @Scheduled(cron = CRON)
    @Locked("${job}")
    public int archive() {
      work.run();
      return 1;
    }
  }

  private List<String> periods() {
    return other.history(job).stream().map(JobRun::period).sorted().toList();
  }

  @Test
  void jobsThatShareALockEachRunOnceAndHaveARecord() {
    var first = instance(Billing.class, Archive.class);
    var second = instance(Billing.class, Archive.class);
    fire(first);
    first.close();
    fire(second);
    assertThat(work.runs).hasSize(2);
    assertThat(other.jobs())
        .extracting(JobInfo::name)
        .filteredOn(name -> name.startsWith(job))
        .containsExactly(job + "/Archive.archive", job + "/Billing.bill");
  }

  @Test
  void aFiringHasItsDocumentedMarkerAndItsNextTime() {
    properties.putAll(Map.of("cron", "0 0 3 * * *", "start", "2127-03-14T00:00:00Z"));
    fire(instance(Billing.class));
    LockInfo marker = other.holders(job + "@firing:Billing.bill:2127-03-14T03:00").get(0);
    assertThat(marker.timedHold()).isBetween(Duration.ofHours(47), Duration.ofHours(48));
    JobInfo info = other.jobInfo(job).orElseThrow();
    assertThat(info.schedule()).isEqualTo("0 0 3 * * *");
    assertThat(info.nextDue()).isEqualTo("2127-03-15T03:00:00Z");
    assertThat(outcomes()).containsExactly(SUCCEEDED);
  }

  @Test
  void aMarkerThatNoRecordExplainsIsHonoured() throws Exception {
    properties.putAll(Map.of("cron", "0 0 3 * * *", "start", "2127-03-14T00:00:00Z"));
    // All that an instance of 0.1.0 leaves is the marker.
    Instant now = Instant.now();
    var period = new Period("Billing.bill", "2127-03-14T03:00", now, now.plusSeconds(600));
    other.job(job, new Firing("", ZoneOffset.UTC, period, period.end())).run(attempt -> {});
    other.forgetJob(job);
    var instance = instance(Billing.class);
    fire(instance);
    assertThat(work.runs).isEmpty();
    fire(instance);
    assertThat(work.runs).hasSize(1);
  }

  private static void callFromElsewhere(ConfigurableApplicationContext instance) throws Exception {
    Billing billing = instance.getBean(Billing.class);
    billing.bill();
    scheduler(instance).schedule(billing::bill, Instant.now()).get();
    scheduler(instance).submit(billing::bill).get();
    instance
        .getBean(ScheduledTaskHolder.class)
        .getScheduledTasks()
        .forEach(each -> each.getTask().getRunnable().run());
  }

  @Test
  void anyOtherCallIsAnExtraRunWhoeverMakesIt() throws Exception {
    var instance = instance(Billing.class);
    callFromElsewhere(instance);
    assertThat(work.runs).hasSize(4);
    assertThat(other.list(job)).isEmpty();
    fire(instance);
    callFromElsewhere(instance);
    assertThat(work.runs).hasSize(9);
    assertThat(outcomes()).containsExactly(SUCCEEDED);
  }

  @Test
  void aFiringThatCallsItsOwnMethodSharesItsLease() {
    var instance = instance(Billing.class);
    work.body = () -> work.runs.size() > 1 || instance.getBean(Billing.class).bill().equals(true);
    fire(instance);
    assertThat(work.runs).hasSize(2);
    assertThat(outcomes()).containsExactly(SUCCEEDED);
  }

  @ParameterizedTest
  @CsvSource({
    "0 30 2 * * *, 2027-10-30T12:00:00Z, 2027-10-31T02:30 2027-11-01T02:30",
    "0 30 2 * * *, 2027-03-27T12:00:00Z, 2027-03-28T02:30 2027-03-29T02:30",
    "0 0 * * * *, 2027-10-30T23:30:00Z, 2027-10-31T00:00:00Z 2027-10-31T01:00:00Z"
  })
  void aClockChangeNeitherRepeatsNorDropsAFiring(String cron, String start, String expected) {
    properties.putAll(Map.of("cron", cron, "start", start, "zone", "Europe/Berlin"));
    var instances = List.of(instance(Billing.class), instance(Billing.class));
    instances.forEach(FiringTest::fire);
    instances.forEach(FiringTest::fire);
    assertThat(periods()).containsExactly(expected.split(" ", -1));
    assertThat(work.runs).hasSize(2);
  }

  @Test
  void instancesInDifferentZonesRunADailyJobOnceThoughOneIsDownForADay() {
    properties.putAll(
        Map.of("cron", "0 0 3 * * *", "start", "2127-03-13T17:00:00Z", "zone", "Asia/Tokyo"));
    var tokyo = instance(Billing.class);
    properties.put("zone", "America/Los_Angeles");
    var losAngeles = instance(Billing.class);
    fire(tokyo);
    fire(losAngeles);
    tokyo.stop();
    fire(losAngeles);
    assertThat(periods()).containsExactly("2127-03-14T03:00", "2127-03-15T03:00");
    assertThat(work.runs).hasSize(2);
  }

  @Test
  void anAsyncMethodRunsOnceUnderItsAttempt() {
    var instances = List.of(instance(Background.class), instance(Background.class));
    CompletableFuture<Long> token = new CompletableFuture<>();
    work.body = () -> token.complete(CurrentLease.get().token());
    instances.forEach(FiringTest::fire);
    assertThat(work.runs).containsExactly("background");
    assertThat(outcomes()).containsExactly(SUCCEEDED);
    assertThat(other.history(job).get(0).token()).isEqualTo(token.join());
  }

  @EnableScheduling
  static class Schedulers {
    @Bean
    ThreadPoolTaskScheduler taskScheduler() {
      return new ThreadPoolTaskScheduler();
    }

    @Bean
    ThreadPoolTaskScheduler reports() {
      return new ThreadPoolTaskScheduler();
    }
  }

  @Lazy
  static class Late {
    @Autowired Work work;

    @Scheduled(fixedRateString = "3650d", scheduler = "reports")
    @Locked("${job}")
    public void run() {
      work.run();
    }
  }

  @Test
  void aLazyBeanFiresOnTheSchedulerThatItNames() {
    start(Schedulers.class, Late.class).getBean(Late.class);
    awaitOutcomes(SUCCEEDED);
    assertThat(work.runs).singleElement().asString().startsWith("reports-");
  }

  static class Twice implements Runnable {
    @Autowired Work work;

    @Override
    @Scheduled(cron = "0 0 9 * * *")
    @Scheduled(cron = "0 0 9 * * *", zone = "Asia/Tokyo")
    @Locked("${job}")
    public void run() {
      work.run();
    }
  }

  @Test
  void eachCronLineHasItsFiringsAlsoBehindAnInterface() {
    properties.put("start", "2127-03-14T01:00:00Z");
    var instance = instance(Twice.class);
    fire(instance);
    fire(instance);
    assertThat(periods()).containsExactly("2127-03-14T09:00:00Z", "2127-03-15T00:00:00Z");
  }

  @Configuration
  @EnableScheduling
  static class Configured extends Billing implements SchedulingConfigurer {
    @Bean
    SimpleAsyncTaskScheduler threadPerTask() {
      return new SimpleAsyncTaskScheduler();
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
      registrar.setScheduler(threadPerTask());
    }
  }

  @Test
  void aConfigurersSchedulerFiresByTheRealClock() {
    properties.put("cron", "* * * * * *");
    start(Configured.class);
    until(() -> outcomes().contains(SUCCEEDED));
  }

  static class TurnedOff {
    @Autowired Work work;

    @Scheduled(cron = "-")
    @Locked(value = "${job}", retries = 1)
    public void never() {}

    @Scheduled(initialDelay = 0)
    @Locked("${job}")
    public void atStart() {
      work.run();
    }
  }

  @Test
  void whatDoesNotRepeatIsNoJob() {
    instance(TurnedOff.class);
    instance(TurnedOff.class);
    until(() -> work.runs.size() == 2);
    assertThat(other.jobInfo(job)).isEmpty();
  }
}
