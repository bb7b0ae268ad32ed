package dev.locksmith.testservers;

import java.nio.file.Path;
import java.util.List;

/** A PostgreSQL primary and its synchronous standby. */
public final class PostgresEnsemble extends Ensemble {
  private int primary;

  /** Prepares nothing yet. */
  public PostgresEnsemble(Routes routes) {
    super(routes);
  }

  @Override
  protected void launch() {
    prepare("postgres", 2);
    launchBeside(primary(), standby());
    cloneStandby();
  }

  /** Returns the server that takes the writes. */
  public StoreServer primary() {
    return servers().get(primary);
  }

  private StoreServer standby() {
    return servers().get(1 - primary);
  }

  /** Ends the primary at once, and promotes the standby. Commits wait for {@link #cloneStandby}. */
  public void failOver() {
    // Like a crash, but it leaves no shared memory behind.
    primary().stop("QUIT");
    ScratchFiles.delete(primary().dir().resolve("data"));
    primary = 1 - primary;
    query(primary(), "SELECT pg_promote()");
  }

  /** Makes a standby from a copy of the primary, on the server that has no data. */
  public void cloneStandby() {
    Path data = standby().dir().resolve("data");
    String trouble =
        run(
            List.of(
                "pg_basebackup",
                "-d",
                loginAt(primary().address()),
                "-D",
                "" + data,
                "-c",
                "fast",
                "--no-sync",
                "--no-manifest"));
    if (!trouble.isEmpty()) {
      throw new IllegalStateException(trouble);
    }
    ScratchFiles.write(data.resolve("standby.signal"), "");
    launchBeside(standby(), primary());
  }

  /** Both have the same settings, and each ignores those of the other role. */
  private void launchBeside(StoreServer server, StoreServer other) {
    server
        .launch(
            "--primary_conninfo=" + loginAt(routes.to(other)),
            "--synchronous_standby_names=*",
            "--wal_retrieve_retry_interval=200",
            "--wal_keep_size=64",
            "--shared_buffers=16MB")
        .awaitReady();
  }

  @Override
  public String uri() {
    return loginAt(addressesOf(servers()));
  }

  @Override
  public boolean leads(StoreServer server) {
    return server.equals(primary());
  }

  @Override
  protected boolean isHealthy() {
    return query(primary(), "SELECT state, sync_state FROM pg_stat_replication")
        .contains("streaming|sync");
  }

  private static String loginAt(String addresses) {
    return "postgresql://postgres@" + addresses + "/postgres";
  }

  private static String query(StoreServer server, String sql) {
    return run(List.of("psql", "-XAtc", sql, loginAt(server.address())));
  }
}
