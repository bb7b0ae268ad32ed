package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Election;
import dev.locksmith.Lease;
import dev.locksmith.LockListener;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.spring.actuator.LeaseGauges;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.test.simple.SimpleSpan;
import io.micrometer.tracing.test.simple.SimpleTracer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class ObservationsTest extends ContextTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final SimpleTracer tracer = new SimpleTracer();
  private final ObservationRegistry observations = ObservationRegistry.create();

  static class Orders {
    @Locked("${job}/#{#id}")
    public void ship(int id) {}
  }

  @BeforeEach
  @SuppressWarnings("deprecation") // Micrometer has no other way on Boot 3.5.
  void observe() {
    observations
        .observationConfig()
        .observationHandler(new DefaultTracingObservationHandler(tracer))
        .observationHandler(new DefaultMeterObservationHandler(meters));
    singletons.put("observations", observations);
  }

  private ConfigurableApplicationContext application(Class<?> type) {
    var application = start(type);
    application.getBean(LeaseGauges.class).bindTo(meters);
    return application;
  }

  private long count(String timer, String use, String outcome) {
    return meters.find("locksmith." + timer).tags("use", use, "outcome", outcome).timers().stream()
        .mapToLong(Timer::count)
        .sum();
  }

  private double leases(String use) {
    return meters.get("locksmith.leases").tag("use", use).gauge().value();
  }

  @Test
  void everyKindOfLockIsTimedAndCounted() throws Exception {
    Locks locks = application(Object.class).getBean(Locks.class);
    try (Lease exclusive = locks.lock(job).acquire();
        Lease shared = locks.sharedLock(job + "/shared").acquire();
        Lease permit = locks.semaphore(job + "/permits", 2).acquire();
        Lease set = locks.lockAll(job + "/a", job + "/b").acquire()) {
      assertThat(locks.lock(job).tryAcquire()).isEmpty();
      assertThat(List.of("exclusive", "shared", "permit", "set")).allMatch(use -> leases(use) == 1);
    }
    locks
        .job(job, Schedule.every(Duration.ofDays(1)))
        .run(attempt -> assertThat(leases("job")).isOne());
    for (String use : List.of("exclusive", "shared", "permit", "set", "job")) {
      assertThat(count("wait", use, "acquired")).as(use).isOne();
      assertThat(count("lease", use, "released")).as(use).isOne();
      assertThat(leases(use)).as(use).isZero();
    }
    assertThat(count("wait", "exclusive", "busy")).isOne();
    assertThat(meters.getMeters())
        .extracting(Meter::getId)
        .noneMatch(id -> id.toString().contains(job));
  }

  @Test
  void aLossAndACancelledWaitHaveOutcomesOfTheirOwn() throws Exception {
    Locks locks = application(Object.class).getBean(Locks.class);
    Lease capped = locks.lock(job).holdAtMost(Duration.ofMillis(100)).acquire();
    until(() -> count("lease", "exclusive", "lost") == 1);
    assertThatThrownBy(capped::close).isInstanceOf(LockLostException.class);
    try (Lease held = other.lock(job).acquire()) {
      locks.lock(job).acquireAsync().cancel(false);
      until(() -> count("wait", "exclusive", "interrupted") == 1);
    }
    assertThat(leases("exclusive")).isZero();
  }

  @Test
  void leadershipShowsForTheTerm() {
    Locks locks = application(Object.class).getBean(Locks.class);
    var leadership = meters.get("locksmith.leadership").gauge();
    assertThat(leadership.value()).isZero();
    try (Election election = locks.elect(job)) {
      until(() -> leadership.value() == 1);
    }
    until(() -> leadership.value() == 0 && count("lease", "election", "released") == 1);
  }

  @Test
  void aLockedMethodsSpansHaveItsLocksNameAndItsCallerAsParent() {
    Orders orders = application(Orders.class).getBean(Orders.class);
    Observation.createNotStarted("request", observations).observe(() -> orders.ship(7));
    List<SimpleSpan> spans = List.copyOf(tracer.getSpans());
    assertThat(spans)
        .extracting(SimpleSpan::getName)
        .containsExactly("request", "lock wait", "lock lease");
    for (SimpleSpan span : spans.subList(1, 3)) {
      assertThat(span.getTags()).containsEntry("lock.name", job + "/7");
      assertThat(span.getParentId()).isEqualTo(spans.get(0).getSpanId());
    }
  }

  static class OwnLocks {
    @Bean
    Locks locks(LockListener listener) {
      return Locks.builder("memory:").listener(listener).build();
    }
  }

  @Test
  void theApplicationsOwnLocksCanTakeTheListener() throws Exception {
    application(OwnLocks.class).getBean(Locks.class).lock(job).acquire().close();
    assertThat(count("lease", "exclusive", "released")).isOne();
  }
}
