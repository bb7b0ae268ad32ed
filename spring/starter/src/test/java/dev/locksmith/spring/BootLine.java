package dev.locksmith.spring;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.DeferredImportSelector;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;

/** Boot's classes that moved in Boot 4, so that the tests run on both lines. */
final class BootLine {
  private static final boolean IS_3 = SpringBootVersion.getVersion().startsWith("3.");

  private BootLine() {}

  /** Boot's {@code DataSource} and the starter, and no other auto-configuration. */
  static final class DataSourceAndStarter implements DeferredImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata importer) {
      return new String[] {
        moved("jdbc", "DataSourceAutoConfiguration").getName(),
        LocksmithAutoConfiguration.class.getName()
      };
    }
  }

  static Class<?> moved(String technology, String name) {
    return moved(technology, name, technology, name);
  }

  static Class<?> moved(String technology3, String name3, String technology4, String name4) {
    String name =
        IS_3
            ? "autoconfigure." + technology3 + "." + name3
            : technology4 + ".autoconfigure." + name4;
    return ClassUtils.resolveClassName("org.springframework.boot." + name, null);
  }

  static String mongoProperty(String name) {
    return (IS_3 ? "spring.data.mongodb." : "spring.mongodb.") + name;
  }

  /** An application of just these classes, in their order, and the starter. */
  static SpringApplicationBuilder application(Class<?>... configurations) {
    return new SpringApplicationBuilder(configurations)
        .sources(LocksmithAutoConfiguration.class)
        .properties("spring.main.banner-mode=off", "spring.main.web-application-type=none");
  }

  /** Implements an interface with a value for each method that has no default. */
  static <T> T answering(Class<T> type, Map<String, Object> values) {
    InvocationHandler answers =
        (proxy, method, arguments) -> {
          if (values.containsKey(method.getName())) {
            return values.get(method.getName());
          }
          return method.isDefault()
              ? InvocationHandler.invokeDefault(proxy, method, arguments)
              : method.invoke(values, arguments);
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
  }

  /** Adds a {@code ConnectionDetails} bean, as Docker Compose and Testcontainers do. */
  static <T> ApplicationContextInitializer<GenericApplicationContext> serviceConnection(
      Class<T> type, Map<String, Object> values) {
    return context -> context.registerBean(type, () -> answering(type, values));
  }

  static String status(ApplicationContext context, String indicator) {
    return evaluate("health().status.code", context.getBean(indicator + "HealthIndicator"));
  }

  static String statusAtTheEndpoint(ApplicationContext context, String indicator) {
    return evaluate(
        "healthForPath('" + indicator + "').status.code", context.getBean("healthEndpoint"));
  }

  private static String evaluate(String expression, Object root) {
    return Objects.requireNonNull(
        new SpelExpressionParser().parseExpression(expression).getValue(root, String.class));
  }
}
