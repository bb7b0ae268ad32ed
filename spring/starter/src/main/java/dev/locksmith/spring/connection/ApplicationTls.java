package dev.locksmith.spring.connection;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** Puts TLS on connected sockets, with the application's keys, trust, protocols and ciphers. */
final class ApplicationTls extends SSLSocketFactory {
  private final SSLSocketFactory sockets;
  private final SSLParameters parameters;
  private final boolean checksHostName;

  ApplicationTls(SSLSocketFactory sockets, SSLParameters parameters, boolean checksHostName) {
    this.sockets = sockets;
    this.parameters = parameters;
    this.checksHostName = checksHostName;
  }

  boolean checksHostName() {
    return checksHostName;
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    SSLSocket socket = (SSLSocket) sockets.createSocket(plain, host, port, autoClose);
    socket.setSSLParameters(parameters);
    return socket;
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return sockets.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return sockets.getSupportedCipherSuites();
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
    throw new UnsupportedOperationException();
  }
}
