package dev.locksmith.examples;

import dev.locksmith.Lease;
import dev.locksmith.LockLostException;
import dev.locksmith.Locks;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;

/**
 * A process can be paused between checking its lease and writing, so only the database can refuse a
 * holder whose time is over. Arguments: a PostgreSQL JDBC URL, the text to write, and {@code
 * --freeze} to stop at the worst moment until SIGCONT.
 */
public final class FencedWrite {
  private static final String CREATE =
      "CREATE TABLE IF NOT EXISTS example_report (id int PRIMARY KEY, body text, token bigint)";

  /** The row remembers its highest token. The check and the write are one statement. */
  private static final String WRITE =
      """
      INSERT INTO example_report AS stored VALUES (42, ?, ?)
      ON CONFLICT (id) DO UPDATE SET body = excluded.body, token = excluded.token
      WHERE stored.token <= excluded.token
      """;

  private FencedWrite() {}

  public static void main(String[] arguments) throws Exception {
    String url = arguments[0];
    String text = arguments.length > 1 ? arguments[1] : "hello";

    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement();
        Locks locks = Locks.builder(url).ttl(Duration.ofSeconds(4)).build();
        Lease lease = locks.lock("report/42").acquire()) {
      lease.checkHeld();
      System.out.println(text + ": holds the lock, with token " + lease.token());
      statement.execute(CREATE);
      if (List.of(arguments).contains("--freeze")) {
        System.out.println(text + ": freezing, as in a long garbage collection");
        freeze();
      }

      boolean accepted = write(database, text, lease.token());
      System.out.println(text + ": the database " + (accepted ? "took" : "refused") + " the write");
      try (ResultSet row = statement.executeQuery("SELECT body FROM example_report")) {
        row.next();
        System.out.println(text + ": the report says \"" + row.getString(1) + "\"");
      }
    } catch (LockLostException e) {
      System.out.println(text + ": learns that its lease was lost");
    }
  }

  private static boolean write(Connection database, String text, long token) throws SQLException {
    try (PreparedStatement write = database.prepareStatement(WRITE)) {
      write.setString(1, text);
      write.setLong(2, token);
      return write.executeUpdate() == 1;
    }
  }

  private static void freeze() throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -STOP " + ProcessHandle.current().pid()).start().waitFor();
  }
}
