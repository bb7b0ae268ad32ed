package dev.locksmith.client.net;

import dev.locksmith.client.session.SessionStore;
import dev.locksmith.client.session.Transport;
import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.protocol.ResponseCodec;
import dev.locksmith.spi.Address;
import dev.locksmith.spi.Daemons;
import dev.locksmith.spi.Moment;
import dev.locksmith.spi.StoreSettings;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A session's sockets and threads: one thread keeps time, and one reads each connection. */
final class SocketTransport implements Transport {
  private static final long FAREWELL_MILLIS = 1_000;

  final SessionStore store;

  private final Endpoint endpoint;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(task -> Daemons.create("client", task));
  private volatile @Nullable Connection current;

  @SuppressWarnings("NullAway") // The store keeps this transport, but uses only its clock so far.
  SocketTransport(Endpoint endpoint, StoreSettings settings) {
    this.endpoint = endpoint;
    store = new SessionStore(this, endpoint.members(), settings);
  }

  void start() {
    inBackground(this::keepTime);
  }

  private void keepTime() {
    try {
      while (true) {
        Thread.sleep(store.tick());
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public Moment now() {
    return Moment.now();
  }

  @Override
  public void dial(long number, Address address) {
    Connection connection = new Connection(number, address);
    current = connection;
    inBackground(connection::serve);
  }

  @Override
  public void send(Request request) {
    Wire wire = currentWire();
    if (wire != null) {
      wire.add(request);
    }
  }

  @Override
  public void flush() {
    Wire wire = currentWire();
    if (wire != null) {
      wire.flush();
    }
  }

  private @Nullable Wire currentWire() {
    Connection connection = current;
    return connection == null ? null : connection.wire;
  }

  @Override
  public void hangUp() {
    Connection connection = current;
    current = null;
    if (connection != null) {
      connection.close();
    }
  }

  @Override
  public void close(CompletableFuture<?> farewell) {
    boolean interrupted = Thread.interrupted();
    try {
      farewell.get(FAREWELL_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (ExecutionException | TimeoutException e) {
      // The session will expire instead.
    }
    hangUp();
    threads.shutdownNow();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void inBackground(Runnable task) {
    try {
      threads.execute(task);
    } catch (RejectedExecutionException closed) {
      // The store fails whatever was waiting for it.
    }
  }

  private final class Connection {
    private final long number;
    private final Address address;
    private volatile @Nullable Wire wire;
    private @Nullable Socket plain;
    private boolean closed;
    private boolean answered;

    Connection(long number, Address address) {
      this.number = number;
      this.address = address;
    }

    void serve() {
      try {
        if (number > 1) {
          endpoint.reload();
        }
        Socket socket = endpoint.connect(address, this::opened);
        Wire sending =
            new Wire(socket.getOutputStream(), SocketTransport.this::inBackground, this::failed);
        sending.add(endpoint.hello());
        sending.flush();
        wire = sending;
        FrameReader<Response> reader =
            new FrameReader<>(socket.getInputStream(), ResponseCodec::decode);
        while (true) {
          List<Response> responses = reader.read();
          answered = true;
          sending.answered(responses);
          store.received(number, responses);
        }
      } catch (IOException | RuntimeException e) {
        boolean mayWantTls = wire != null && !answered && !endpoint.isTls();
        String hint = mayWantTls ? " (if it uses TLS, the URI must start with locksmiths://)" : "";
        store.closed(number, Endpoint.describe(e) + hint, Endpoint.isLasting(e));
      } finally {
        close();
      }
    }

    /** Before the first answer the reader reports it, and finds the TLS alert that says why. */
    private void failed(IOException cause) {
      if (wire != null) {
        store.closed(number, Endpoint.describe(cause), false);
      }
    }

    private synchronized void opened(Socket socket) {
      plain = socket;
      if (closed) {
        close();
      }
    }

    /** Closes the plain socket, since closing a TLS one waits for any write that is blocked. */
    synchronized void close() {
      closed = true;
      try {
        if (plain != null) {
          plain.close();
        }
      } catch (IOException e) {
        // It is closed all the same.
      }
    }
  }
}
