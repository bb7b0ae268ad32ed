package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spring.Locked.WhenBusy;
import dev.locksmith.testkit.EmbeddedServer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;

class StartUpTest extends ContextTest {
  static class Final {
    @Locked("a")
    public final void run() {}
  }

  static class Private {
    @Locked("a")
    @SuppressWarnings("UnusedMethod")
    private void run() {}
  }

  static class Static {
    @Locked("a")
    public static void run() {}
  }

  static class GivesFuture {
    @Locked("a")
    public Future<String> run() {
      return new CompletableFuture<>();
    }
  }

  static class SkipsAValue {
    @Locked(value = "a", whenBusy = WhenBusy.SKIP)
    public int run() {
      return 1;
    }
  }

  static class Misspelt {
    @Locked("a/#{#idd}")
    public void run(int id) {}
  }

  static class Unbraced {
    @Locked("a/#id")
    public void run(int id) {}
  }

  static class Unset {
    @Locked("${nowhere}")
    public void run() {}
  }

  static class Vague {
    @Locked(value = "a", waitFor = "soon")
    public void run() {}
  }

  static class RetriesACall {
    @Locked(value = "a", retries = 1)
    public void run() {}
  }

  static class DelaysACall {
    @Locked(value = "a", retryDelay = "1s")
    public void run() {}
  }

  static class RetriesOnce {
    @Scheduled(initialDelay = 1)
    @Locked(value = "a", retries = 1)
    public void run() {}
  }

  static class RetriesForever {
    @Scheduled(cron = "@daily")
    @Locked(value = "a", retries = 101)
    public void run() {}
  }

  static class HasOwnProcessor {
    @Bean
    static ScheduledAnnotationBeanPostProcessor processor() {
      return new ScheduledAnnotationBeanPostProcessor();
    }

    @Scheduled(cron = "@daily")
    @Locked("a")
    public void run() {}
  }

  @ParameterizedTest
  @CsvSource({
    "RetriesACall, only a firing can be retried",
    "DelaysACall, only a firing can be retried",
    "RetriesOnce, only a firing can be retried",
    "RetriesForever, 0 to 100",
    "HasOwnProcessor, on every instance",
    "Final, cannot intercept",
    "Private, cannot intercept",
    "Static, cannot intercept",
    "GivesFuture, after the lock is released",
    "SkipsAValue, no value to give",
    "Misspelt, #idd is not one of its parameters",
    "Unbraced, must be in braces",
    "Unset, is not set",
    "Vague, not a valid duration"
  })
  void refusesAMethodThatItCannotGuard(String name, String reason) throws Exception {
    Class<?> type = Class.forName(getClass().getName() + "$" + name);
    assertThatThrownBy(() -> start(type)).hasMessageContainingAll(name + ".run", reason);
  }

  static class Shipper {
    @Locked("parcel/#{#id}")
    public void ship(int id) {}
  }

  static class CallsItself extends Shipper {
    public void run() {
      ship(1);
    }
  }

  static class CallsItselfInALambda extends Shipper {
    public void run() {
      IntStream.of(1).forEach(id -> ship(id + 1));
    }
  }

  static class RefersToItself extends Shipper {
    public void run() {
      IntStream.of(1).forEach(this::ship);
    }
  }

  static class CallsItselfUnderAnotherLock extends Shipper {
    @Locked("all")
    public void run() {
      ship(1);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        CallsItself.class,
        CallsItselfInALambda.class,
        RefersToItself.class,
        CallsItselfUnderAnotherLock.class
      })
  void refusesACallThatWouldPassTheProxyBy(Class<?> type) {
    assertThatThrownBy(() -> start(type))
        .hasMessageContainingAll("Shipper.ship", type.getSimpleName() + ".run", "takes no lock");
  }

  static class CallsItsProxy extends Shipper {
    @Autowired CallsItsProxy self;
    @Autowired ObjectProvider<CallsItsProxy> provider;

    public void throughAField() {
      IntStream.of(1).forEach(self::ship);
    }

    public void throughAProvider() {
      provider.getObject().ship(1);
    }

    public void throughAParameter(Shipper shipper) {
      shipper.ship(1);
    }

    @Locked("parcel/#{#id}")
    public String shipTwice(int id) {
      ship(id);
      again(id);
      return CurrentLease.get().name();
    }

    private void again(int id) {
      IntStream.of(id).forEach(same -> ship(same));
    }
  }

  @Test
  void allowsCallsThroughTheProxyOrUnderTheSameLock() {
    assertThat(bean(CallsItsProxy.class).shipTwice(1)).isEqualTo("parcel/1");
  }

  @Test
  void hasNoDefaultBackend() {
    properties.clear();
    assertThatThrownBy(() -> start(Object.class)).hasMessageContaining("set locksmith.backend");
  }

  static class OwnLocks {
    @Bean
    Locks mine() {
      return Locks.builder("memory:").ttl(Duration.ofSeconds(7)).build();
    }
  }

  @Test
  void takesTheApplicationsOwnLocks() {
    assertThat(start(OwnLocks.class).getBean(Locks.class).ttl()).hasSeconds(7);
  }

  static class Skipping {
    @Locked(value = "a", whenBusy = WhenBusy.SKIP)
    public void run() {}
  }

  @Test
  void aServerThatIsGoneIsDownAndNeverBusy() throws Exception {
    ConfigurableApplicationContext context;
    try (EmbeddedServer server = EmbeddedServer.start()) {
      properties.putAll(Map.of("locksmith.backend", server.uri(), "locksmith.ttl", "20"));
      context = start(Skipping.class);
      assertThat(context.getBean(Locks.class).ttl()).hasSeconds(20);
      assertThat(health(context)).isEqualTo("UP");
    }
    Future<String> health = threads.submit(() -> health(context));
    assertThatThrownBy(context.getBean(Skipping.class)::run)
        .isInstanceOf(LockUnavailableException.class);
    assertThat(health.get()).isEqualTo("DOWN");
  }

  private static String health(ConfigurableApplicationContext context) {
    return BootLine.status(context, "locksmith");
  }

  static class Circular {
    @Autowired Circular self;

    @Locked("circle")
    public String name() {
      return CurrentLease.get().name();
    }
  }

  static class ScheduledCircular extends Circular {
    @Scheduled(fixedRate = 1_000)
    @Locked("circle")
    public void run() {}
  }

  @Test
  void aBeanThatInjectsItselfIsGuardedUnlessTheSchedulerWouldBypassItsProxy() {
    assertThat(bean(Circular.class).name()).isEqualTo("circle");
    assertThatThrownBy(() -> start(ScheduledCircular.class))
        .hasMessageContaining("without its lock");
  }
}
