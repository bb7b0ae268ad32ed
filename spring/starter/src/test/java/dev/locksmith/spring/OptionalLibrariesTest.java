package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.spring.rows.ShedLockAutoConfiguration;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Mono;

/** Starts an application on a class path that really lacks some libraries. */
class OptionalLibrariesTest {
  static class Plain implements Callable<String> {
    @Locked("plain")
    @Override
    public String call() {
      return CurrentLease.get().name();
    }
  }

  static class Reactive implements Callable<Mono<String>> {
    @Locked("reactive")
    @Override
    public Mono<String> call() {
      return Mono.just(CurrentLease.get().name());
    }
  }

  /** Gives what the bean's locked method does. */
  public record Application(Class<?> bean) implements Callable<Object> {
    @Override
    public Object call() throws Exception {
      try (var context = new AnnotationConfigApplicationContext()) {
        context
            .getEnvironment()
            .getPropertySources()
            .addFirst(new MapPropertySource("test", Map.of("locksmith.backend", "memory:")));
        context.register(bean, LocksmithAutoConfiguration.class, ShedLockAutoConfiguration.class);
        context.refresh();
        Object result = ((Callable<?>) context.getBean(Callable.class)).call();
        return result instanceof String ? result : ((Mono<?>) result).block();
      }
    }
  }

  private static Object runWithout(String jars, Class<?> bean) throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.matches(".*(" + jars + ").*")) {
        path.add(new File(entry).toURI().toURL());
      }
    }
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (var loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      thread.setContextClassLoader(loader);
      Object application =
          loader
              .loadClass(Application.class.getName())
              .getConstructor(Class.class)
              .newInstance(loader.loadClass(bean.getName()));
      return ((Callable<?>) application).call();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Test
  void anApplicationNeedsNeitherReactorNorKotlinNorShedLock() throws Exception {
    assertThat(runWithout("reactor|reactive-streams|kotlin|shedlock", Plain.class))
        .isEqualTo("plain");
  }

  @Test
  void aReactiveOneNeedsNeitherKotlinNorTransactions() throws Exception {
    assertThat(runWithout("kotlin|spring-tx|spring-jdbc|shedlock", Reactive.class))
        .isEqualTo("reactive");
  }
}
