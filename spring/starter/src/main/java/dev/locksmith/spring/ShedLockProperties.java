package dev.locksmith.spring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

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
    LockedMethod.require(
        table.isEmpty() || provider.isEmpty(),
        "give either locksmith.shedlock.table or locksmith.shedlock.provider");
    LockedMethod.require(
        usingDbTime == null || provider.isEmpty(),
        "locksmith.shedlock.using-db-time is for a table, and not for a provider");
    LockedMethod.require(
        table.matches("[\\p{L}\\p{N}_$.\"`\\[\\]-]*") && !table.contains("--"),
        "locksmith.shedlock.table must be the name of a table");
    LockedMethod.require(
        lockAtMostFor == null || (lockAtMostFor.toSeconds() >= 1 && lockAtMostFor.toHours() < 48),
        "locksmith.shedlock.lock-at-most-for must be at least 1 s, and under 48 hours");
  }
}
