package dev.locksmith.spring;

import dev.locksmith.spring.method.ReactiveShape;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Gives every transaction manager the {@link CommitListener}. Boot would give a listener bean only
 * to the manager that it makes itself. Reactive transactions are left to {@link
 * ReactiveTransactions}.
 */
final class TransactionManagers implements BeanPostProcessor, SmartInitializingSingleton {
  /** Contexts may share a manager, which must check each commit once. */
  private static final CommitListener LISTENER = new CommitListener();

  private final ListableBeanFactory beans;

  TransactionManagers(ListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof PlatformTransactionManager) {
      listenTo(bean);
    }
    return ReactiveShape.HAS_REACTOR ? ReactiveTransactions.guard(bean) : bean;
  }

  /** Finds those of a parent context, and those that were made before this post-processor. */
  @Override
  public void afterSingletonsInstantiated() {
    BeanFactoryUtils.beansOfTypeIncludingAncestors(
            beans, PlatformTransactionManager.class, false, false)
        .values()
        .forEach(TransactionManagers::listenTo);
  }

  private static void listenTo(Object bean) {
    Object target = AopProxyUtils.getSingletonTarget(bean);
    if (target != null) {
      listenTo(target);
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      // A copy, since transactions may be reading the list. The last place is nearest the commit.
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      listeners.remove(LISTENER);
      listeners.add(LISTENER);
      manager.setTransactionExecutionListeners(listeners);
    }
  }
}
