package dev.locksmith.spring.actuator;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/**
 * Makes a health indicator for Boot 3.5. Its types go by name, since they are in an artifact that
 * the compiler has in Boot 4's version.
 */
public final class Boot3HealthIndicator implements FactoryBean<Object> {
  public static final String TYPE = "org.springframework.boot.actuate.health.HealthIndicator";

  private final Class<?> type = ClassUtils.resolveClassName(TYPE, getClass().getClassLoader());
  private final Supplier<HealthReport> reports;

  public Boot3HealthIndicator(Supplier<HealthReport> reports) {
    this.reports = reports;
  }

  @Override
  public Class<?> getObjectType() {
    return type;
  }

  @Override
  public Object getObject() {
    ProxyFactory indicator = new ProxyFactory(type, (MethodInterceptor) this::answer);
    return indicator.getProxy(type.getClassLoader());
  }

  /** Answers {@code health()} and {@code getHealth(includeDetails)}, and {@code toString()}. */
  private Object answer(MethodInvocation call) throws ReflectiveOperationException {
    Method method = call.getMethod();
    if (method.getDeclaringClass() == Object.class) {
      return method.invoke(this, call.getArguments());
    }
    HealthReport report = reports.get();
    boolean detailed =
        method.getParameterCount() == 0 || Boolean.TRUE.equals(call.getArguments()[0]);
    Object health =
        method.getReturnType().getMethod("status", String.class).invoke(null, report.status());
    if (detailed) {
      health.getClass().getMethod("withDetails", Map.class).invoke(health, report.details());
    }
    return health.getClass().getMethod("build").invoke(health);
  }
}
