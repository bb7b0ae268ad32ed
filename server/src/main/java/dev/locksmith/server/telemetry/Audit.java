package dev.locksmith.server.telemetry;

import dev.locksmith.support.Reloadable;
import dev.locksmith.support.Text;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/** Logs who did what and from where, one line each, and counts it for {@link Metrics}. */
public final class Audit implements Reloadable.Listener {
  private static final String LOGGER = "dev.locksmith.audit";

  private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final int MOST_REFUSALS_PER_SOURCE = 5;
  private static final int MOST_REFUSALS = 100;

  /** What is audited. */
  public enum Event {
    EVICTION,
    WITHDRAWAL,
    CLUSTER_CHANGE,
    BACKUP,
    RELOAD,
    FAILED_RELOAD,
    REFUSAL;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Consumer<String> info;
  private final Consumer<String> warning;
  private final LongSupplier nanoTime;
  private final Map<Event, Long> counts = new EnumMap<>(Event.class);
  private final Set<String> brokenFiles = new HashSet<>();
  private final Map<String, Integer> refusalsBySource = new HashMap<>();
  private long windowStart;
  private int refusalsLogged;
  private long refusalsLeftOut;

  public Audit() {
    this(
        LoggerFactory.getLogger(LOGGER)::info,
        LoggerFactory.getLogger(LOGGER)::warn,
        System::nanoTime);
  }

  /** Sends the lines elsewhere than to the log. */
  public Audit(Consumer<String> info, Consumer<String> warning, LongSupplier nanoTime) {
    this.info = info;
    this.warning = warning;
    this.nanoTime = nanoTime;
  }

  public synchronized void log(Event event, String who, String what) {
    counts.merge(event, 1L, Long::sum);
    write(event, who + ": " + what);
  }

  /**
   * Counts a refusal, and logs it unless there have been too many just now.
   *
   * @param source the client and its host, whose flood must not hide the refusals of others
   */
  public synchronized void refused(String source, String who, String reason) {
    counts.merge(Event.REFUSAL, 1L, Long::sum);
    tick();
    if (refusalsLogged == 0) {
      windowStart = nanoTime.getAsLong();
    }
    if (refusalsLogged < MOST_REFUSALS
        && refusalsBySource.getOrDefault(source, 0) < MOST_REFUSALS_PER_SOURCE) {
      refusalsLogged++;
      refusalsBySource.merge(source, 1, Integer::sum);
      write(Event.REFUSAL, who + ": " + reason);
    } else {
      refusalsLeftOut++;
    }
  }

  /** Says how many refusals were left out, once their time is over. Call it every so often. */
  public synchronized void tick() {
    if (refusalsLogged > 0 && nanoTime.getAsLong() - windowStart >= WINDOW_NANOS) {
      if (refusalsLeftOut > 0) {
        write(Event.REFUSAL, refusalsLeftOut + " more in the last 10 s were not logged");
      }
      refusalsBySource.clear();
      refusalsLogged = 0;
      refusalsLeftOut = 0;
    }
  }

  @Override
  public synchronized void reloaded(String files) {
    brokenFiles.remove(files);
    log(Event.RELOAD, files, "the change is in force");
  }

  @Override
  public synchronized void reloadFailed(String files, String problem) {
    brokenFiles.add(files);
    log(Event.FAILED_RELOAD, files, "the last good version stays in force: " + problem);
  }

  public synchronized long count(Event event) {
    return counts.getOrDefault(event, 0L);
  }

  /** Returns how many sets of files are not in force as they stand, and would stop a restart. */
  public synchronized int brokenFiles() {
    return brokenFiles.size();
  }

  private void write(Event event, String words) {
    (event == Event.FAILED_RELOAD ? warning : info)
        .accept("Audit " + event.label() + ": " + Text.printable(words));
  }
}
