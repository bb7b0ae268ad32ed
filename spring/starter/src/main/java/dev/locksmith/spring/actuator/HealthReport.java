package dev.locksmith.spring.actuator;

import dev.locksmith.LockException;
import dev.locksmith.Locks;
import java.util.Map;

/** What a health indicator says, in terms of neither line of Boot. */
public record HealthReport(String status, Map<String, ?> details) {
  /** Only reads: on some stores each write leaves history, which probes would pile up. */
  public static HealthReport ofStore(Locks locks) {
    try {
      var unused = locks.holders("locksmith-health");
      return new HealthReport("UP", Map.of());
    } catch (LockException e) {
      return new HealthReport("DOWN", Map.of("error", e.toString()));
    }
  }
}
