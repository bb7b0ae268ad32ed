package dev.locksmith.jdbc;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.DirectSteps;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.support.ServerClock;
import dev.locksmith.support.StoreFailures;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The storage steps on a SQL database. */
final class SqlStore implements BlockingStore, DirectSteps {
  private final SqlSteps steps;
  private final Dialect dialect;
  private final ReleaseListener releases;
  private final Restarts restarts;
  private final SqlLockTable table;
  private final ReaderRows readers;
  private final SqlListings listings;
  private final SqlPruner pruner;
  private final Shortcuts shortcuts;
  private final SqlAttempts attempts;
  private final Records records;

  private SqlStore(
      StoreFailures failures,
      Connections connections,
      TableName name,
      ReleaseListener releases,
      StoreSettings asked,
      Connection first)
      throws SQLException, StoreException {
    this.releases = releases;
    dialect = Dialect.of(first, name);
    TableCreation creation = TableCreation.ofLocks(failures.store(), dialect);
    ServerClock clock = new ServerClock();
    boolean forgetful =
        creation.withTable(first, new SqlLockTable(dialect, asked, clock)::readServer).forgetful()
            || dialect.hasForgetfulTable(first);
    StoreSettings settings = forgetful ? asked.forForgetfulStore() : asked;
    restarts = new Restarts(dialect, settings, forgetful);
    steps = new SqlSteps(failures, connections, creation);
    table = new SqlLockTable(dialect, settings, clock);
    readers = new ReaderRows(dialect, settings);
    listings = new SqlListings(table);
    pruner = new SqlPruner(table);
    shortcuts =
        dialect instanceof PostgresDialect
            ? new PostgresShortcuts(steps, table, pruner, restarts)
            : MySqlShortcuts.open(first, table, restarts);
    attempts = new SqlAttempts(failures.store(), table, readers, shortcuts, restarts, releases);
    records = new SqlRecords(failures, connections, dialect.forTable(name.ofRecords()));
  }

  /** Takes over the connections, and closes them if it fails. */
  static SqlStore open(
      StoreFailures failures,
      Connections connections,
      TableName name,
      ReleaseListener releases,
      StoreSettings asked)
      throws StoreException {
    try {
      return connections.use(
          first -> new SqlStore(failures, connections, name, releases, asked, first));
    } catch (SQLException e) {
      connections.close();
      throw SqlErrors.translate(failures, e);
    } catch (StoreException | RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  @Override
  public Attempt acquire(Claim claim, boolean willWait) throws StoreException {
    return steps.run(connection -> attempts.attempt(connection, claim, willWait));
  }

  @Override
  public CompletableFuture<Optional<Attempt>> acquireDirectly(Claim claim, boolean willWait) {
    return shortcuts.acquireDirectly(claim, willWait);
  }

  @Override
  public boolean renew(Claim claim, long token) throws StoreException {
    return updateLease(claim, connection -> table.renew(connection, claim));
  }

  @Override
  public boolean hold(Claim claim, long token, Duration time) throws StoreException {
    return updateLease(claim, connection -> table.hold(connection, claim, time));
  }

  @Override
  public boolean release(Claim claim) throws StoreException {
    return steps.run(
        connection -> {
          boolean held =
              (RowKeys.isReader(claim) && readers.remove(connection, claim))
                  || table.release(connection, claim);
          if (held) {
            dialect.announce(connection, claim.name());
            pruner.pruneIfDue(connection);
          }
          return held;
        });
  }

  @Override
  public CompletableFuture<Optional<Boolean>> releaseDirectly(Claim claim) {
    return shortcuts.releaseDirectly(claim);
  }

  @Override
  public void revoke(String name, long token) throws StoreException {
    steps.run(
        connection -> {
          table.readServer(connection);
          boolean marked = table.revoke(connection, name, token);
          if (dialect.hasReaders()) {
            readers.revoke(connection, name, token);
          }
          dialect.announce(connection, name);
          return marked;
        });
  }

  @Override
  public List<LockInfo> grantsOf(String name) throws StoreException {
    return steps.run(connection -> listings.grantsOf(connection, name));
  }

  @Override
  public Page<LockInfo> list(String prefix, @Nullable String cursor) throws StoreException {
    return steps.run(connection -> listings.page(connection, prefix, cursor));
  }

  @Override
  public Records records() {
    return records;
  }

  @Override
  public List<Finding> inspect() throws StoreException {
    return steps.run(dialect::inspect);
  }

  @Override
  public Watch watch(String name, Runnable changed) {
    return releases.watch(name, changed);
  }

  @Override
  public Duration ttl() {
    return restarts.settings().ttl();
  }

  @Override
  public Set<LockInfo.Mode> modes() {
    return dialect.hasReaders()
        ? Set.of(LockInfo.Mode.EXCLUSIVE, LockInfo.Mode.SHARED)
        : Set.of(LockInfo.Mode.EXCLUSIVE);
  }

  @Override
  public void close() {
    shortcuts.close();
    releases.close();
    steps.connections().close();
  }

  /**
   * Reads first to notice a demoted primary, on which MySQL lets privileged users go on writing.
   */
  private boolean updateLease(Claim claim, Connections.Work<Boolean> write) throws StoreException {
    return steps.runUrgently(
        connection -> {
          SqlLockTable.Snapshot seen = table.read(connection, claim.name());
          restarts.requireSafeTtl(seen);
          LockRow row = seen.row();
          return row != null
              && row.isOfReaders() == RowKeys.isReader(claim)
              && write.apply(connection);
        });
  }
}
