package dev.locksmith.spi;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** What it takes to check a server's certificate against the host that the user named. */
public final class Sockets {
  private Sockets() {}

  /** Shakes hands over a connected socket, and verifies the host name, which Java would not. */
  public static SSLSocket secure(Socket plain, Address address, SSLSocketFactory tls)
      throws IOException {
    SSLSocket socket = (SSLSocket) tls.createSocket(plain, address.host(), address.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /**
   * Resolves a host for a driver that would otherwise check the certificate of an IP address
   * against whatever reverse DNS calls it.
   */
  public static List<InetAddress> resolveKeepingName(String host) throws UnknownHostException {
    List<InetAddress> named = new ArrayList<>();
    for (InetAddress address : InetAddress.getAllByName(host)) {
      named.add(InetAddress.getByAddress(host, address.getAddress()));
    }
    return named;
  }
}
