package dev.locksmith.gateway;

import dev.locksmith.support.TlsFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the operator asks of a gateway.
 *
 * @param backend the store's URI, which may hold a password
 * @param prefix what every name gets in the store, or empty
 * @param address where to listen; port 0 means any that is free
 * @param tokenFile holds the secret that clients must show
 * @param tls the gateway's certificate and key, or null for plain HTTP
 * @param allowsPlaintext whether plain HTTP may be served beyond loopback
 */
public record GatewaySettings(
    String backend,
    String prefix,
    InetSocketAddress address,
    Path tokenFile,
    @Nullable TlsFiles tls,
    boolean allowsPlaintext) {

  /** Throws {@link IllegalArgumentException} if the secret would cross a network unasked. */
  public GatewaySettings {
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("cannot find the address " + address.getHostString());
    }
    if (tls == null && !allowsPlaintext && !address.getAddress().isLoopbackAddress()) {
      throw new IllegalArgumentException(
          "beyond loopback, anyone on the network could read the secret: give --tls-cert and"
              + " --tls-key, or --allow-plaintext if something else encrypts the traffic");
    }
  }

  @Override
  public String toString() {
    return "GatewaySettings[" + address + "]";
  }
}
