package dev.locksmith.spring;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** Puts the lock round a {@link Locked} method: inside {@code @Async}, outside the transaction. */
final class LockAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private static final String TRANSACTIONS =
      "org.springframework.transaction.config.internalTransactionAdvisor";

  /** A caller whom Spring Security refuses should not take the lock first. */
  private static final int AFTER_SECURITY = 1_000;

  private final transient BeanFactory beans;

  LockAdvisor(BeanFactory beans) {
    this.beans = beans;
    // Advisors are made before ordinary beans may be.
    var methods = SingletonSupplier.of(() -> beans.getBean(LockedMethods.class));
    var locking = SingletonSupplier.of(() -> beans.getBean(Locking.class));
    setAdvice((MethodInterceptor) call -> locking.obtain().run(methods.obtain().of(call), call));
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return LockedMethods.annotation(AopUtils.getMostSpecificMethod(method, targetClass)) != null;
  }

  @Override
  public int getOrder() {
    if (!beans.containsBean(TRANSACTIONS)) {
      return AFTER_SECURITY;
    }
    int transactions = beans.getBean(TRANSACTIONS, Ordered.class).getOrder();
    Assert.isTrue(
        transactions > HIGHEST_PRECEDENCE + 2,
        "@Locked must come before the transaction: give @EnableTransactionManagement a later order");
    return Math.min(AFTER_SECURITY, transactions - 1);
  }
}
