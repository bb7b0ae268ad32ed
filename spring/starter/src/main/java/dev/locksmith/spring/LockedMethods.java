package dev.locksmith.spring;

import dev.locksmith.Locks;
import dev.locksmith.spring.method.LockedMethod;
import dev.locksmith.spring.method.ScheduledJob;
import dev.locksmith.spring.method.ScheduledJobs;
import dev.locksmith.spring.method.SelfCalls;
import dev.locksmith.spring.timetable.Timetable;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/**
 * Checks each bean's {@link Locked} methods as the bean is made, and makes jobs of the scheduled
 * ones. It has no order, so it runs after Spring's own proxy makers, and before the scheduler takes
 * the bean.
 */
final class LockedMethods implements BeanPostProcessor, SmartInitializingSingleton {
  private final Map<Class<?>, Collection<LockedMethod>> byClass = new ConcurrentHashMap<>();
  private final Map<Method, LockedMethod> byMethod = new ConcurrentHashMap<>();
  private final Map<String, LockedMethod> byName = new ConcurrentHashMap<>();
  private final ConfigurableListableBeanFactory beans;
  private final ScheduledJobs jobs;

  LockedMethods(ConfigurableListableBeanFactory beans, ScheduledJobs jobs) {
    this.jobs = jobs;
    this.beans = beans;
  }

  static @Nullable Locked annotation(Method method) {
    return AnnotatedElementUtils.findMergedAnnotation(method, Locked.class);
  }

  private static Class<?> classOf(Object bean) {
    return ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
  }

  LockedMethod of(MethodInvocation call) {
    Class<?> type = classOf(Objects.requireNonNull(call.getThis()));
    return Objects.requireNonNull(read(AopUtils.getMostSpecificMethod(call.getMethod(), type)));
  }

  private Collection<LockedMethod> of(Class<?> type) {
    if (!AnnotationUtils.isCandidateClass(type, Locked.class)) {
      return List.of();
    }
    MethodIntrospector.MetadataLookup<LockedMethod> reader = this::read;
    return byClass.computeIfAbsent(
        type,
        unused -> {
          Collection<LockedMethod> methods =
              MethodIntrospector.selectMethods(type, reader).values();
          if (!methods.isEmpty()) {
            new SelfCalls(type, methods).refuseUnguarded();
          }
          return methods;
        });
  }

  private @Nullable LockedMethod read(Method method) {
    return byMethod.computeIfAbsent(
        method,
        unused -> {
          Locked locked = annotation(method);
          return locked == null
              ? null
              : checked(method, () -> agreeing(new LockedMethod(method, locked, beans)));
        });
  }

  /** On most stores a semaphore and a lock of one name would not exclude each other. */
  private LockedMethod agreeing(LockedMethod locked) {
    for (String name : locked.name.texts) {
      LockedMethod first = byName.computeIfAbsent(name, unused -> locked);
      // A name that begins with an expression says too little about which lock it is.
      Assert.isTrue(
          name.startsWith("#{") || first.mode.permits() == locked.mode.permits(),
          "%s takes %s as %s, so this cannot take it as %s"
              .formatted(
                  ClassUtils.getQualifiedMethodName(first.method), name, first.mode, locked.mode));
    }
    return locked;
  }

  /** Fails the start, and not the first call, on a backend that has no shared locks. */
  @Override
  public void afterSingletonsInstantiated() {
    for (LockedMethod locked : byMethod.values()) {
      if (locked.mode.shared()) {
        var unused = checked(locked.method, () -> beans.getBean(Locks.class).sharedLock("any"));
      }
    }
  }

  private static <T> T checked(Method method, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (RuntimeException e) {
      throw new BeanInitializationException(
          "@Locked on " + ClassUtils.getQualifiedMethodName(method) + ": " + e.getMessage(), e);
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    for (LockedMethod locked : of(classOf(bean))) {
      if (bean instanceof Advised proxy) {
        checked(locked.method, () -> jobOf(beanName, proxy, locked))
            .ifPresent(
                job -> {
                  jobs.add(job);
                  FiringAdvisor.addTo(proxy, job);
                });
      } else if (!Timetable.annotations(locked.method).isEmpty()) {
        // A bean in a circle of references got its proxy early, and the scheduler gets the bare
        // bean.
        throw new BeanInitializationException(
            "the scheduler would run "
                + beanName
                + " without its lock: remove its circular reference");
      }
    }
    return bean;
  }

  private Optional<ScheduledJob> jobOf(String beanName, Advised proxy, LockedMethod locked) {
    // A scoped proxy only stands for the bean that the scheduler gets.
    if (proxy instanceof AopInfrastructureBean) {
      return Optional.empty();
    }
    Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(proxy), proxy);
    Optional<Timetable> timetable = Timetable.of(locked.method, beans);
    timetable.ifPresent(repeating -> FiringProcessor.refuseOthers(beans));
    return timetable.map(repeating -> new ScheduledJob(beanName, target, locked, repeating));
  }
}
