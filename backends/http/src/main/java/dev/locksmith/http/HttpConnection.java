package dev.locksmith.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.http.HttpApi.Request;
import dev.locksmith.spi.Address;
import dev.locksmith.support.Sockets;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/** HTTP/1.1 on one socket. */
final class HttpConnection implements AutoCloseable {
  private final DefaultBHttpClientConnection http =
      new DefaultBHttpClientConnection(Http1Config.DEFAULT);
  private final byte[] part = new byte[8192];
  private final Socket plain;
  private final Address address;
  private final String server;
  private boolean reusable;

  /**
   * Takes over a connected socket.
   *
   * @param server who answers, in words for messages
   * @param tls null for plain HTTP
   */
  HttpConnection(Socket plain, Address address, String server, @Nullable SSLSocketFactory tls)
      throws IOException {
    this.plain = plain;
    this.address = address;
    this.server = server;
    http.bind(tls == null ? plain : Sockets.secure(plain, address, tls));
  }

  /**
   * Sends a request, and reads the whole reply.
   *
   * @param timeout the longest silence, so that a long listing is not cut short
   * @param partCame is called as each part of the reply's body arrives
   */
  Reply exchange(Request request, Duration timeout, Runnable partCame) throws IOException {
    reusable = false;
    plain.setSoTimeout((int) timeout.toMillis());
    try {
      ClassicHttpRequest message = message(request);
      http.sendRequestHeader(message);
      http.sendRequestEntity(message);
      http.flush();
      ClassicHttpResponse response = http.receiveResponseHeader();
      http.receiveResponseEntity(response);
      String body = read(response.getEntity(), partCame);
      // The parser takes the end of the connection for the end of the headers.
      if (body.isEmpty() && !statesItsLength(response)) {
        throw new EOFException("its reply was cut short");
      }
      reusable = DefaultConnectionReuseStrategy.INSTANCE.keepAlive(message, response, null);
      return new Reply(server, response.getCode(), headers(response), body);
    } catch (HttpException e) {
      throw new IOException("it does not speak HTTP", e);
    }
  }

  /** Says whether the last exchange was completed, and the server keeps the connection. */
  boolean isReusable() {
    return reusable;
  }

  InetAddress peer() {
    return plain.getInetAddress();
  }

  /** Closes the plain socket, since closing TLS could wait for a dead server. */
  @Override
  public void close() {
    Closer.closeQuietly(plain);
  }

  private ClassicHttpRequest message(Request request) {
    byte[] body = request.body().getBytes(UTF_8);
    ClassicHttpRequest message =
        new BasicClassicHttpRequest(request.method(), null, null, request.path());
    message.setHeader("Host", address.toString());
    message.setHeader("Content-Length", body.length);
    request.headers().forEach(message::setHeader);
    message.setEntity(new ByteArrayEntity(body, null));
    return message;
  }

  private String read(@Nullable HttpEntity entity, Runnable partCame) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    // The stream is left open, since closing it would read to its end even after a timeout.
    InputStream parts = entity == null ? InputStream.nullInputStream() : entity.getContent();
    for (int count = parts.read(part); count >= 0; count = parts.read(part)) {
      body.write(part, 0, count);
      partCame.run();
    }
    return body.toString(UTF_8);
  }

  private static boolean statesItsLength(ClassicHttpResponse response) {
    return response.containsHeader("Content-Length")
        || response.containsHeader("Transfer-Encoding");
  }

  private static HttpHeaders headers(ClassicHttpResponse response) {
    Map<String, List<String>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : response.getHeaders()) {
      byName.computeIfAbsent(header.getName(), name -> new ArrayList<>()).add(header.getValue());
    }
    return HttpHeaders.of(byName, (name, value) -> true);
  }
}
