package dev.locksmith.spring;

import dev.locksmith.spring.CurrentLease.Frame;
import java.util.List;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Makes an {@code @Async} method part of the locked method that calls it, on whatever executor. One
 * that returns no future is left alone, since its caller cannot be waiting for it. This has no
 * order, so it runs after Spring's own proxy makers.
 */
final class AsyncMethods implements BeanPostProcessor {
  private static final String KEY = AsyncMethods.class.getName();

  private record Carried(List<Frame> frames) {}

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      for (var advisor : proxy.getAdvisors()) {
        if (advisor instanceof AsyncAnnotationAdvisor async) {
          MethodInterceptor before = AsyncMethods::onCallersThread;
          MethodInterceptor after = AsyncMethods::onExecutor;
          int place = proxy.indexOf(async);
          proxy.addAdvisor(place + 1, new DefaultPointcutAdvisor(async.getPointcut(), after));
          proxy.addAdvisor(place, new DefaultPointcutAdvisor(async.getPointcut(), before));
        }
      }
    }
    return bean;
  }

  private static @Nullable Object onCallersThread(MethodInvocation call) throws Throwable {
    // Its caller may go on beside it, so one that has the same lock must wait for the release.
    List<Frame> frames =
        CurrentLease.frames().stream()
            .map(each -> new Frame(each.lease(), each.run(), false))
            .toList();
    if (!frames.isEmpty() && Future.class.isAssignableFrom(call.getMethod().getReturnType())) {
      ((ProxyMethodInvocation) call).setUserAttribute(KEY, new Carried(frames));
    }
    return call.proceed();
  }

  private static @Nullable Object onExecutor(MethodInvocation call) throws Throwable {
    return ((ProxyMethodInvocation) call).getUserAttribute(KEY) instanceof Carried carried
        ? CurrentLease.proceedUnder(carried.frames(), call)
        : call.proceed();
  }
}
