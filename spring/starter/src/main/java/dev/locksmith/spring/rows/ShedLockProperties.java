package dev.locksmith.spring.rows;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.Assert;

/** The settings for a move from ShedLock, described in spring-configuration-metadata.json. */
@ConfigurationProperties(prefix = "locksmith.shedlock")
record ShedLockProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("") String table,
    @Nullable Boolean usingDbTime,
    @DefaultValue("") String provider,
    @DurationUnit(ChronoUnit.SECONDS) @Nullable Duration lockAtMostFor) {

  ShedLockProperties {
    table = table.strip();
    provider = provider.strip();
    Assert.isTrue(
        table.isEmpty() || provider.isEmpty(),
        "give either locksmith.shedlock.table or locksmith.shedlock.provider");
    Assert.isTrue(
        usingDbTime == null || provider.isEmpty(),
        "locksmith.shedlock.using-db-time is for a table, and not for a provider");
    Assert.isTrue(
        table.matches("[\\p{L}\\p{N}_$.\"`\\[\\]-]*") && !table.contains("--"),
        "locksmith.shedlock.table must be the name of a table");
    Assert.isTrue(
        lockAtMostFor == null || (lockAtMostFor.toSeconds() >= 1 && lockAtMostFor.toHours() < 48),
        "locksmith.shedlock.lock-at-most-for must be at least 1 s, and under 48 hours");
  }
}
