package dev.locksmith.spring;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.util.Assert;

/**
 * Spring's reader of {@code @Scheduled}, which also says which tasks are those of locked methods. A
 * task itself does not tell its bean or its method.
 */
final class FiringProcessor extends ScheduledAnnotationBeanPostProcessor {
  private final FiringRegistrar registrar;

  FiringProcessor() {
    this(new FiringRegistrar());
  }

  private FiringProcessor(FiringRegistrar registrar) {
    super(registrar);
    this.registrar = registrar;
  }

  /** The tasks of any other would be plain calls, and so run on every instance. */
  static void refuseOthers(ListableBeanFactory beans) {
    Assert.isTrue(
        Stream.of(
                beans.getBeanNamesForType(ScheduledAnnotationBeanPostProcessor.class, true, false))
            .allMatch(name -> beans.isTypeMatch(name, FiringProcessor.class)),
        "the application's own ScheduledAnnotationBeanPostProcessor would run it on every instance;"
            + " use @EnableScheduling and a SchedulingConfigurer instead");
  }

  @Override
  public void setBeanFactory(BeanFactory beans) {
    super.setBeanFactory(beans);
    registrar.findFiringsIn(beans);
  }

  @Override
  protected void processScheduled(Scheduled scheduled, Method method, Object bean) {
    Runnable process = () -> super.processScheduled(scheduled, method, bean);
    if (LockedMethods.annotation(method) == null) {
      process.run();
    } else {
      registrar.registerLocked(() -> FiringAdvisor.jobOf(bean, method), scheduled, process);
    }
  }
}
