import org.jspecify.annotations.NullMarked;

/** Locks in a table of PostgreSQL, MySQL or MariaDB. */
@NullMarked
module dev.locksmith.jdbc {
  requires static org.checkerframework.checker.qual;
  requires static org.jspecify;
  requires transitive dev.locksmith;
  requires transitive java.sql;
  requires dev.locksmith.tls;
  requires org.mariadb.jdbc;
  requires org.postgresql.jdbc;

  exports dev.locksmith.jdbc;
  exports dev.locksmith.jdbc.plugin to
      org.mariadb.jdbc,
      org.postgresql.jdbc;

  provides dev.locksmith.spi.StoreProvider with
      dev.locksmith.jdbc.JdbcProvider;
  provides org.mariadb.jdbc.plugin.TlsSocketPlugin with
      dev.locksmith.jdbc.plugin.MySqlTlsPlugin;
}
