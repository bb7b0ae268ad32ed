package dev.locksmith.server.config;

import static dev.locksmith.server.config.Values.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.protocol.Frames;
import dev.locksmith.server.access.AccessFile;
import dev.locksmith.server.access.AccessList;
import dev.locksmith.support.Reloadable;
import dev.locksmith.support.SecretFile;
import dev.locksmith.support.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the client port behaves.
 *
 * @param bind where it listens; empty for loopback in both families
 * @param secretHashes those of the shared secrets, one of which clients must show; or none
 * @param access the clients of the access file, or null if there is none
 * @param requestsPerTurn what a thread takes from one sender before it serves others
 */
public record PortConfig(
    List<InetAddress> bind,
    int port,
    @Nullable PortTlsFiles tls,
    boolean requiresCertificate,
    Reloadable<List<String>> secretHashes,
    @Nullable Reloadable<AccessList> access,
    int threads,
    int requestsPerTurn,
    int connections,
    int connectionsPerHost,
    int unsentBytes,
    Duration handshake) {

  static PortConfig read(Values values) {
    int threads =
        Math.min(
            values.positive(Setting.Q_CONCURRENCY),
            // The table takes one request at a time, so more threads would only queue for it.
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2));
    return new PortConfig(
        values.parsed(Setting.BIND, PortConfig::addresses),
        values.number(Setting.PORT, 1, 65535),
        tls(values),
        values.flag(Setting.TLS_REQUIRE_CLIENT_CERT),
        secretHashes(values),
        access(values),
        values.choice(Setting.Q_TYPE, "multi", "single").equals("single") ? 1 : threads,
        values.positive(Setting.Q_CAPACITY),
        values.positive(Setting.MAX_CONNECTIONS),
        values.positive(Setting.MAX_CONNECTIONS_PER_HOST),
        values.number(Setting.MAX_UNSENT_BYTES, 1 << 20, 1 << 30),
        Duration.ofSeconds(values.number(Setting.HANDSHAKE_SECONDS, 1, 3600)));
  }

  private static List<InetAddress> addresses(String list) {
    List<InetAddress> addresses = new ArrayList<>();
    for (String host : list.split(",", -1)) {
      try {
        if (!host.isBlank()) {
          addresses.add(InetAddress.getByName(host.strip()));
        }
      } catch (UnknownHostException e) {
        throw new IllegalArgumentException(
            "\"" + host.strip() + "\" is not an IP address or a known host name (give no port)", e);
      }
    }
    return addresses.stream().distinct().toList();
  }

  private static @Nullable PortTlsFiles tls(Values values) {
    boolean mutual = values.flag(Setting.TLS_REQUIRE_CLIENT_CERT);
    if (!values.flag(Setting.TLS)) {
      require(!mutual, Setting.TLS_REQUIRE_CLIENT_CERT, "needs LOCKSMITH_TLS=true");
      return null;
    }
    // With an access file, some clients can show a certificate and others a secret.
    boolean optional =
        values.has(Setting.ACCESS_FILE) && values.isSet(Setting.TLS_CLIENT_CA_CERT_PATH);
    return PortTlsFiles.read(
        values,
        Setting.TLS_CERT_PATH,
        Setting.TLS_KEY_PATH,
        mutual || optional ? Setting.TLS_CLIENT_CA_CERT_PATH : null);
  }

  private static Reloadable<List<String>> secretHashes(Values values) {
    String secret = values.text(Setting.AUTH_TOKEN);
    if (values.has(Setting.AUTH_TOKEN_FILE)) {
      require(secret.isEmpty(), Setting.AUTH_TOKEN, "and LOCKSMITH_AUTH_TOKEN_FILE are both set");
      return values.parsed(
          Setting.AUTH_TOKEN_FILE,
          file ->
              new Reloadable<>(
                  "the secret's file",
                  List.of(Path.of(file)),
                  () -> SecretFile.readOneOrTwo(file).stream().map(Text::sha256).toList()));
    }
    require(
        secret.getBytes(UTF_8).length <= Frames.MOST_TEXT_BYTES,
        Setting.AUTH_TOKEN,
        "is over " + Frames.MOST_TEXT_BYTES + " bytes");
    List<String> hashes = secret.isEmpty() ? List.of() : List.of(Text.sha256(secret));
    return new Reloadable<>("the secret", List.of(), () -> hashes);
  }

  private static @Nullable Reloadable<AccessList> access(Values values) {
    if (!values.has(Setting.ACCESS_FILE)) {
      return null;
    }
    require(
        !values.has(Setting.AUTH_TOKEN) && !values.has(Setting.AUTH_TOKEN_FILE),
        Setting.ACCESS_FILE,
        "replaces LOCKSMITH_AUTH_TOKEN and LOCKSMITH_AUTH_TOKEN_FILE: unset them, and give that"
            + " secret's hash to a client in the file");
    Path file = values.path(Setting.ACCESS_FILE);
    return values.parsed(
        Setting.ACCESS_FILE,
        unused -> new Reloadable<>("the access file", List.of(file), () -> AccessFile.read(file)));
  }

  @Override
  public String toString() {
    return "PortConfig[port=" + port + "]";
  }
}
