package dev.locksmith.spring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/** The settings, described in spring-configuration-metadata.json. */
@ConfigurationProperties(prefix = "locksmith")
record LocksmithProperties(
    @Nullable String backend,
    @DefaultValue("") String prefix,
    @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration ttl,
    @Nullable String owner,
    @DurationUnit(ChronoUnit.SECONDS) @DefaultValue("30s") Duration shutdownWait) {

  /** Leaves out the URI, which may hold a password. */
  @Override
  public String toString() {
    return "LocksmithProperties";
  }
}
