package dev.locksmith.spring;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.SchedulingConfiguration;

/** Puts a {@link FiringProcessor} in the place of Spring's own, if scheduling is turned on. */
final class FiringProcessorInstaller implements BeanDefinitionRegistryPostProcessor {
  /** The whole name differs between Spring 6 and 7, and javac would copy in the constant of one. */
  private static final String END_OF_NAME = ".internalScheduledAnnotationProcessor";

  @Override
  public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
    for (String name : registry.getBeanDefinitionNames()) {
      BeanDefinition found = registry.getBeanDefinition(name);
      if (name.endsWith(END_OF_NAME) && isSpringsOwn(found)) {
        RootBeanDefinition ours = new RootBeanDefinition(FiringProcessor.class);
        ours.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
        ours.setPropertyValues(found.getPropertyValues());
        registry.removeBeanDefinition(name);
        registry.registerBeanDefinition(name, ours);
      }
    }
  }

  private static boolean isSpringsOwn(BeanDefinition processor) {
    return SchedulingConfiguration.class.getName().equals(processor.getFactoryBeanName())
        || ScheduledAnnotationBeanPostProcessor.class
            .getName()
            .equals(processor.getBeanClassName());
  }
}
