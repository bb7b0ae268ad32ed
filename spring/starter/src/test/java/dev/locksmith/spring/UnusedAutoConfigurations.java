package dev.locksmith.spring;

import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Keeps Boot from setting up what is on the class path for a few tests only, such as a client for a
 * Redis on localhost. Those tests name their auto-configurations.
 */
final class UnusedAutoConfigurations implements AutoConfigurationImportFilter, EnvironmentAware {
  private String excluded = "";

  @Override
  public void setEnvironment(Environment environment) {
    excluded = environment.getProperty("spring.autoconfigure.exclude", "");
  }

  @Override
  public boolean[] match(String[] names, AutoConfigurationMetadata metadata) {
    boolean[] wanted = new boolean[names.length];
    for (int i = 0; i < names.length; i++) {
      wanted[i] = names[i] != null && isWanted(names[i]);
    }
    return wanted;
  }

  /** An exclusion that names Boot 4's package holds on Boot 3.5 too. */
  private boolean isWanted(String name) {
    return !name.matches(".*\\.(redis|mongo|mongodb|r2dbc|integration|data|tracing)\\..*")
        && !excluded.contains("." + ClassUtils.getShortName(name));
  }
}
