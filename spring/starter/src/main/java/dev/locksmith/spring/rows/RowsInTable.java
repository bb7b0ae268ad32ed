package dev.locksmith.spring.rows;

import dev.locksmith.support.Causes;
import dev.locksmith.support.ThisProcess;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Calendar;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.UUID;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * ShedLock's table in the application's database. Its provider takes the rows. This also reads who
 * took a row last and when, which shows a firing that an old instance has already finished.
 */
public final class RowsInTable implements RowSource {
  /** How {@code locked_by} begins for a locked method. Instances of all releases must agree. */
  private static final String NEW_INSTANCE = "@Locked ";

  /** A row that is taken for no time, to learn the time as the table has it. */
  private static final String CLOCK = "locksmith-clock";

  private record Take(boolean byNew, Instant at) {}

  /**
   * Reads a row's last take inside the provider's own transaction, which is about to overwrite it.
   * An old instance could otherwise run a short job between an earlier read and that write.
   */
  private final class Witness implements TransactionExecutionListener {
    private final String name;
    private boolean watching = true;
    private @Nullable Take overwritten;

    Witness(String name) {
      this.name = name;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      if (!watching || failure != null) {
        return;
      }
      try {
        // Not every database has FOR UPDATE.
        jdbc.update("UPDATE " + table + " SET locked_by = locked_by WHERE name = ?", name);
        overwritten = lastTake(name);
      } catch (DataAccessException e) {
        // Throwing would leave the transaction open. The provider's statement fails next.
        LogFactory.getLog(RowsInTable.class).debug("Could not read a row of " + table, e);
      }
    }
  }

  private final DataSource database;
  private final String methodsLabel;
  private final JdbcTemplate jdbc;
  private final String table;
  private final boolean dbTime;
  private final RowProvider ofMethods;
  private final RowProvider ofTasks;

  RowsInTable(ShedLockProperties properties, BeanFactory beans) {
    DataSource database = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (database == null) {
      throw new IllegalStateException("locksmith.shedlock.table needs one primary DataSource");
    }
    this.database = database;
    jdbc = new JdbcTemplate(database);
    table = properties.table();
    dbTime = usesDbTime(properties.usingDbTime(), ZoneId.systemDefault());
    // An unlock goes by this label, and must not free the row of another process on this host.
    String label = UUID.randomUUID().toString().substring(0, 8) + " " + ThisProcess.label();
    methodsLabel = NEW_INSTANCE + label;
    ofMethods = provider(methodsLabel, List.of());
    ofTasks = provider(label, List.of());
    try {
      var unused = lastTake(CLOCK);
    } catch (DataAccessException e) {
      throw new IllegalStateException(
          "cannot read ShedLock's table %s: %s".formatted(table, Causes.root(e).getMessage()), e);
    }
  }

  /** The database's clock is written in UTC, and the application's in the JVM's zone. */
  public static boolean usesDbTime(@Nullable Boolean asked, ZoneId zone) {
    if (asked != null) {
      return asked;
    }
    ZoneRules rules = zone.getRules();
    Instant now = Instant.now();
    if (!rules.getOffset(now).equals(ZoneOffset.UTC) || rules.nextTransition(now) != null) {
      throw new IllegalStateException(
          ("in the zone %s, ShedLock's two clocks write different times: set"
                  + " locksmith.shedlock.using-db-time to true if the old instances call"
                  + " usingDbTime() or force UTC, and otherwise to false")
              .formatted(zone));
    }
    return true;
  }

  private RowProvider provider(String label, List<TransactionExecutionListener> listeners) {
    var transactions = new DataSourceTransactionManager(database);
    transactions.setTransactionExecutionListeners(listeners);
    var settings =
        JdbcTemplateLockProvider.Configuration.builder()
            .withJdbcTemplate(jdbc)
            .withTransactionManager(transactions)
            .withTableName(table)
            .withLockedByValue(label);
    return new RowProvider(
        new JdbcTemplateLockProvider((dbTime ? settings.usingDbTime() : settings).build()));
  }

  @Override
  public boolean canExtend() {
    return true;
  }

  @Override
  public RowAnswer take(RowTerms terms, @Nullable Duration firingsAge) {
    long askedAt = System.nanoTime();
    if (firingsAge != null) {
      return takeForFiring(terms, firingsAge, askedAt);
    }
    return ofMethods
        .lock(terms)
        .map(row -> new RowAnswer(RowState.OURS, HeldRow.keep(row, null, terms, askedAt)))
        .orElse(new RowAnswer(RowState.HELD_BY_OLD));
  }

  private RowAnswer takeForFiring(RowTerms terms, Duration firingsAge, long askedAt) {
    Take before = lastTake(terms.name());
    if (judge(before, firingsAge, askedAt) == RowState.RAN_ON_OLD) {
      return new RowAnswer(RowState.RAN_ON_OLD);
    }
    Witness witness = new Witness(terms.name());
    SimpleLock row = provider(methodsLabel, List.of(witness)).lock(terms).orElse(null);
    witness.watching = false;
    if (row == null) {
      return new RowAnswer(judge(lastTake(terms.name()), firingsAge, askedAt));
    }
    Take last = witness.overwritten;
    if (last != null && !last.byNew() && !last.equals(before) && !firingsAge.isZero()) {
      row.unlock();
      return new RowAnswer(RowState.RAN_ON_OLD);
    }
    return new RowAnswer(RowState.OURS, HeldRow.keep(row, null, terms, askedAt));
  }

  /** Says what a row's last take means for a firing that had that age at that moment. */
  private RowState judge(@Nullable Take last, Duration firingsAge, long moment) {
    if (last == null || last.byNew()) {
      return RowState.LEFT_BY_NEW;
    }
    if (firingsAge.isZero()) {
      return RowState.HELD_BY_OLD;
    }
    var unused =
        ofMethods.lock(
            new LockConfiguration(ClockProvider.now(), CLOCK, Duration.ZERO, Duration.ZERO));
    Duration age = firingsAge.plusNanos(System.nanoTime() - moment);
    Instant now = Objects.requireNonNull(lastTake(CLOCK), CLOCK).at();
    return last.at().isAfter(now.minus(age)) ? RowState.RAN_ON_OLD : RowState.HELD_BY_OLD;
  }

  private @Nullable Take lastTake(String name) {
    TimeZone zone = dbTime ? TimeZone.getTimeZone(ZoneOffset.UTC) : TimeZone.getDefault();
    return jdbc
        .query(
            "SELECT locked_by, locked_at FROM " + table + " WHERE name = ?",
            (row, number) ->
                new Take(
                    String.valueOf(row.getString(1)).startsWith(NEW_INSTANCE),
                    Optional.ofNullable(row.getTimestamp(2, Calendar.getInstance(zone)))
                        .map(Timestamp::toInstant)
                        .orElse(Instant.EPOCH)),
            name)
        .stream()
        .findAny()
        .orElse(null);
  }

  @Override
  public Optional<SimpleLock> takeForTask(LockConfiguration terms) {
    return ofTasks.lock(terms);
  }

  @Override
  public String toString() {
    return "the table " + table + (dbTime ? ", by the database's clock" : ", by this JVM's clock");
  }
}
