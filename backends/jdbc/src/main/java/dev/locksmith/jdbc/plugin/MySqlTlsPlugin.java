package dev.locksmith.jdbc.plugin;

import dev.locksmith.tls.PemTls;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/**
 * Gives MariaDB's driver our PEM files, and MySQL's mode PREFERRED: encrypt where the server can,
 * and verify nothing. The driver makes one of these for each connection.
 */
public final class MySqlTlsPlugin extends DefaultTlsSocketPlugin {
  /** The name by which the driver finds it. */
  public static final String TYPE = "locksmith";

  private boolean merelyPreferred;

  /** Called by the driver. */
  public MySqlTlsPlugin() {}

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public TrustManager[] getTrustManager(
      Configuration settings, ExceptionFactory exceptions, HostAddress host) throws SQLException {
    merelyPreferred = settings.sslMode() == SslMode.ALLOW;
    Path ca = new PemOptions(settings.nonMappedOptions()).ca();
    if (ca != null) {
      return PemTls.trustManagers(ca).getTrustManagers();
    }
    return super.getTrustManager(
        merelyPreferred ? settings.toBuilder().sslMode("trust").build() : settings,
        exceptions,
        host);
  }

  @Override
  public KeyManager[] getKeyManager(Configuration settings, ExceptionFactory exceptions)
      throws SQLException {
    PemOptions pem = new PemOptions(settings.nonMappedOptions());
    Path certificate = pem.certificate();
    return certificate == null
        ? super.getKeyManager(settings, exceptions)
        : PemTls.keyManagers(certificate, Objects.requireNonNullElse(pem.key(), certificate))
            .getKeyManagers();
  }

  @Override
  public void verify(String host, SSLSession session, long serverThreadId) throws SSLException {
    if (!merelyPreferred) {
      super.verify(host, session, serverThreadId);
    }
  }
}
