package dev.locksmith.spring;

import dev.locksmith.spring.method.ReactiveShape;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.reactive.TransactionCallback;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives each reactive transaction that begins under a lock its {@link ReactiveCommit}. A manager's
 * listeners cannot see the subscriber's context, so this is done from just inside the transaction.
 */
final class ReactiveTransactions {
  private static final class ReactiveMethods extends StaticMethodMatcher {
    @Override
    public boolean matches(Method method, Class<?> targetClass) {
      return ReactiveShape.of(method) != null;
    }
  }

  private record GuardingOperator(TransactionalOperator plain) implements TransactionalOperator {
    @Override
    public <T> Flux<T> execute(TransactionCallback<T> action) {
      return plain.execute(
          transaction ->
              ReactiveCommit.guardSubscribers().thenMany(action.doInTransaction(transaction)));
    }
  }

  private ReactiveTransactions() {}

  /** Returns the bean, or what takes its place. */
  static Object guard(Object bean) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      for (Advisor advisor : proxy.getAdvisors()) {
        if (advisor instanceof PointcutAdvisor some
            && some.getAdvice() instanceof TransactionInterceptor) {
          var methods =
              new ComposablePointcut(some.getPointcut()).intersection(new ReactiveMethods());
          MethodInterceptor advice = ReactiveTransactions::insideTransaction;
          proxy.addAdvisor(proxy.indexOf(some) + 1, new DefaultPointcutAdvisor(methods, advice));
        }
      }
    }
    // An operator of the application's own class may be injected by that class.
    boolean springs = bean.getClass().getPackage() == TransactionalOperator.class.getPackage();
    return springs && bean instanceof TransactionalOperator plain
        ? new GuardingOperator(plain)
        : bean;
  }

  private static @Nullable Object insideTransaction(MethodInvocation call) throws Throwable {
    Object result = call.proceed();
    Mono<Void> guarded = ReactiveCommit.guardSubscribers();
    if (result instanceof Mono<?> one) {
      return guarded.then(one);
    }
    if (result instanceof Flux<?> many) {
      return guarded.thenMany(many);
    }
    ReactiveShape shape = ReactiveShape.of(call.getMethod());
    ReactiveAdapter adapter = shape == null ? null : shape.adapter();
    return adapter == null || result == null
        ? result
        : adapter.fromPublisher(guarded.thenMany(adapter.toPublisher(result)));
  }
}
