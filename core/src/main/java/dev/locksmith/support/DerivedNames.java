package dev.locksmith.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.LockInfo;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes and reads the names of the locks that the engine takes on behalf of a user's lock. Hosts of
 * different releases must agree on their forms, so users' names may not have those forms.
 */
public final class DerivedNames {
  /** Leaves room in a name's 254 bytes for the longest suffix. */
  public static final int LONGEST_STEM_BYTES = 190;

  private static final int KEPT_CODE_POINTS = 30;

  private static final int HASH_CHARS = 64;

  /**
   * A marker's name, in its parts.
   *
   * @param stem the {@linkplain DerivedNames#stem stem} of its job, or the lock of its firing
   * @param isFiring false for a period's marker, which an eviction of its job's lock ends too
   * @param series the length of its periods, or its scheduler's task
   * @param label which period or firing it marks
   */
  public record MarkerName(String stem, boolean isFiring, String series, String label) {}

  private enum Kind {
    /** As in {@code exports@permit:0}. */
    PERMIT("@permit:", "\\d{1,3}", "a semaphore's permit"),
    /** As in {@code nightly@once:P1D:2027-03-14}. */
    PERIOD("@once:", "(P[\\dTDHMSWY.]+|cron):[\\dTZ:.-]+", "a period's marker"),
    /** As in {@code billing@firing:Billing.bill:2027-03-14T03:00}. */
    FIRING("@firing:", "[^@:]+:[^@]+", "a firing's marker");

    private final String mark;
    private final String suffix;
    private final String meaning;

    Kind(String mark, String suffix, String meaning) {
      this.mark = mark;
      this.suffix = suffix;
      this.meaning = meaning;
    }

    /** Returns what the name was derived from, or null if it is not of this kind. */
    @Nullable String stemOf(String name) {
      int at = name.lastIndexOf(mark);
      return at > 0 && name.substring(at + mark.length()).matches(suffix)
          ? name.substring(0, at)
          : null;
    }
  }

  private DerivedNames() {}

  /** Returns the name if a user may lock it. */
  public static String checkedForUser(String name) {
    if (name.indexOf('@') > 0) {
      for (Kind kind : Kind.values()) {
        if (kind.stemOf(name) != null) {
          throw new IllegalArgumentException(
              "%s is the name of %s: choose one without \"%s\""
                  .formatted(Text.quoted(name), kind.meaning, kind.mark));
        }
      }
    }
    return name;
  }

  /** Names the lock of one of a semaphore's permits. */
  public static String permit(String name, int number) {
    return stem(name) + Kind.PERMIT.mark + number;
  }

  /**
   * Names the marker of a job's period. A scheduler's task marks its firings under its lock's name,
   * and any other job under its own, since jobs with equal schedules may share a lock.
   */
  public static String marker(String job, String lock, String series, String label) {
    String period = series + ":" + label;
    if (period.matches(Kind.PERIOD.suffix)) {
      return stem(job) + Kind.PERIOD.mark + period;
    }
    if (!period.matches(Kind.FIRING.suffix)) {
      throw new IllegalArgumentException("a period needs a series and a label, with no @");
    }
    return Text.checked("a lock name with its firing", lock + Kind.FIRING.mark + period);
  }

  /** Returns the job's name if this is a period's marker, or else the name as it is. */
  public static String withoutPeriod(String name) {
    String stem = Kind.PERIOD.stemOf(name);
    return stem == null ? name : stem;
  }

  /** Returns how the names of the lock's permits and periods' markers start. */
  public static String prefixOf(String name) {
    return stem(name) + "@";
  }

  /** Says whether the other name is that of one of this semaphore's permits. */
  public static boolean isPermitOf(String name, String other) {
    return stem(name).equals(Kind.PERMIT.stemOf(other));
  }

  /** Says whether the other name marks one of this job's periods. */
  public static boolean isPeriodMarkerOf(String name, String other) {
    return stem(name).equals(Kind.PERIOD.stemOf(other));
  }

  /** Shows a permit under its semaphore's name. */
  public static LockInfo asSeenByUsers(LockInfo info) {
    String semaphore = Kind.PERMIT.stemOf(info.name());
    return semaphore == null ? info : info.as(semaphore, LockInfo.Mode.PERMIT);
  }

  /** Gives nothing for the name of any other lock. */
  public static Optional<MarkerName> parseMarker(String name) {
    for (Kind kind : List.of(Kind.PERIOD, Kind.FIRING)) {
      String stem = kind.stemOf(name);
      if (stem != null) {
        String[] period = name.substring(stem.length() + kind.mark.length()).split(":", 2);
        return Optional.of(new MarkerName(stem, kind == Kind.FIRING, period[0], period[1]));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the name without the ending of a permit, a marker or a task's record, if it has one.
   */
  public static String withoutEnding(String name) {
    int at = name.lastIndexOf('@');
    return at > 0 && Stream.of(Kind.values()).anyMatch(kind -> name.startsWith(kind.mark, at))
        ? name.substring(0, at)
        : name;
  }

  /** Returns what stands for a lock's name in the names of its permits and periods' markers. */
  public static String stem(String name) {
    return name.getBytes(UTF_8).length <= LONGEST_STEM_BYTES
        ? name
        : keptOf(name) + "~" + Text.sha256(name);
  }

  /** Returns as much as a hashed stem keeps of a long name. */
  public static String keptOf(String name) {
    return name.substring(0, name.offsetByCodePoints(0, KEPT_CODE_POINTS));
  }

  /** Says whether the stem has the form that a long name is given. */
  public static boolean isHashed(String stem) {
    int tilde = stem.length() - HASH_CHARS - 1;
    return tilde >= KEPT_CODE_POINTS
        && stem.charAt(tilde) == '~'
        && stem.codePointCount(0, tilde) == KEPT_CODE_POINTS;
  }
}
