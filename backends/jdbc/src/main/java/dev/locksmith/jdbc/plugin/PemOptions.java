package dev.locksmith.jdbc.plugin;

import dev.locksmith.spi.StoreUri;
import dev.locksmith.tls.PemTls;
import java.nio.file.Path;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A URI's PEM files, on their way through a driver's properties to our plug-in. Each new connection
 * reads them again, and so sees a renewed certificate.
 */
public final class PemOptions {
  private static final String CA = "locksmithCa";
  private static final String CERTIFICATE = "locksmithCertificate";
  private static final String KEY = "locksmithKey";

  /** Stands for the JDK's authorities, as it stands for the system's in libpq. */
  private static final String SYSTEM = "system";

  private final Properties files;

  PemOptions(Properties files) {
    this.files = files;
  }

  /** Takes the files from the URI's options of these names. */
  public static PemOptions of(StoreUri uri, String ca, String certificate, String key) {
    Properties files = new Properties();
    uri.option(ca).ifPresent(file -> files.setProperty(CA, file));
    uri.option(certificate).ifPresent(file -> files.setProperty(CERTIFICATE, file));
    uri.option(key).ifPresent(file -> files.setProperty(KEY, file));
    return new PemOptions(files);
  }

  /** Says whether the URI named any file. */
  public boolean isGiven() {
    return !files.isEmpty();
  }

  /** Reads the files now, while an error can still name them plainly, and hands them on. */
  public void checkAndPutInto(Properties driverProperties) {
    if (isGiven()) {
      var unused = context();
      driverProperties.putAll(files);
    }
  }

  SSLContext context() {
    return PemTls.context(ca(), certificate(), key());
  }

  @Nullable Path ca() {
    return SYSTEM.equals(files.getProperty(CA)) ? null : path(CA);
  }

  @Nullable Path certificate() {
    return path(CERTIFICATE);
  }

  @Nullable Path key() {
    return path(KEY);
  }

  private @Nullable Path path(String property) {
    String file = files.getProperty(property);
    return file == null ? null : Path.of(file);
  }
}
