package dev.locksmith.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.ReleaseListener;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** Hears releases by LISTEN, on a connection of its own. A topic is a lock's name. */
record PostgresNotifications(Connector connector) implements ReleaseListener.Feed {
  /** Also how long the connection outlives the listener's closing. */
  private static final int QUIET_MILLIS = 1000;

  @Override
  public void listen(ReleaseListener listener) {
    try (Connection connection = connector.connect()) {
      if (PostgresConnector.isBehindPooler(connection)) {
        // LISTEN would stay behind in its session, and send our notifications to the next borrower.
        listener.close();
        return;
      }
      Sql.limitWaiting(connection, ConnectionPool.PROBE_TIMEOUT);
      subscribe(connection);
      PGConnection postgres = connection.unwrap(PGConnection.class);
      while (listener.goOn()) {
        PGNotification[] notifications = postgres.getNotifications(QUIET_MILLIS);
        for (PGNotification notification : notifications) {
          listener.heard(nameIn(notification.getParameter()));
        }
        if (notifications.length == 0) {
          // This finds out whether the silence is that of a dead connection.
          subscribe(connection);
        }
      }
    } catch (SQLException e) {
      // Waiters poll until one of them starts the listener again.
    }
  }

  /** Reverses {@link PostgresDialect#payload}. Another program's payload gives no lock's name. */
  private static String nameIn(String payload) {
    try {
      return new String(HexFormat.of().parseHex(payload), UTF_8);
    } catch (IllegalArgumentException notOurs) {
      return "";
    }
  }

  /** Fails on a standby, and changes nothing when repeated. */
  private static void subscribe(Connection connection) throws SQLException {
    Sql.update(connection, "LISTEN " + PostgresDialect.CHANNEL);
  }
}
