package dev.locksmith.spring;

import dev.locksmith.spring.method.ScheduledJob;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.ClassUtils;

/**
 * Brings a firing's attempt to the thread that runs one bean's scheduled method. Any other call, as
 * from a "run now" button, passes through and only takes the lock.
 */
final class FiringAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private static final String KEY = FiringAdvisor.class.getName();

  private final transient ScheduledJob job;

  private FiringAdvisor(ScheduledJob job, MethodInterceptor advice) {
    super(advice);
    this.job = job;
  }

  /** Adds one on each side of {@code @Async}, and so outside all other advice. */
  static void addTo(Advised proxy, ScheduledJob job) {
    int afterAsync = 0;
    for (Advisor advisor : proxy.getAdvisors()) {
      if (advisor instanceof AsyncAnnotationAdvisor) {
        afterAsync = proxy.indexOf(advisor) + 1;
      }
    }
    proxy.addAdvisor(afterAsync, new FiringAdvisor(job, FiringAdvisor::onMethodsThread));
    proxy.addAdvisor(0, new FiringAdvisor(job, call -> onCallersThread(job, call)));
  }

  private static @Nullable Object onCallersThread(ScheduledJob job, MethodInvocation call)
      throws Throwable {
    ((ProxyMethodInvocation) call).setUserAttribute(KEY, FiringAttempt.takeFor(job));
    return call.proceed();
  }

  private static @Nullable Object onMethodsThread(MethodInvocation call) throws Throwable {
    return ((ProxyMethodInvocation) call).getUserAttribute(KEY) instanceof FiringAttempt attempt
        ? attempt.proceed(call)
        : call.proceed();
  }

  /** Finds the job of a locked method that the scheduler is to repeat. */
  static ScheduledJob jobOf(Object bean, Method method) {
    for (Object layer = bean;
        layer instanceof Advised proxy;
        layer = AopProxyUtils.getSingletonTarget(layer)) {
      for (Advisor advisor : proxy.getAdvisors()) {
        if (advisor instanceof FiringAdvisor ours && ours.job.locked.method.equals(method)) {
          return ours.job;
        }
      }
    }
    throw new BeanInitializationException(
        "the scheduler would run %s without its lock: its bean was made too early for a proxy"
            .formatted(ClassUtils.getQualifiedMethodName(method)));
  }

  @Override
  public boolean matches(Method candidate, Class<?> targetClass) {
    return job.locked.method.equals(AopUtils.getMostSpecificMethod(candidate, targetClass));
  }
}
