package dev.locksmith.bench.load;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.HdrHistogram.Histogram;

/**
 * Loads a server with as little work in the client as can be. Each connection holds its lock, and
 * sends a release and the next acquire in one write.
 */
final class WireLoad implements Load {
  private final InetSocketAddress server;
  private final Function<String, Exchange> acquire;
  private final Function<String, Exchange> release;
  private final List<Caller> callers = new ArrayList<>();

  WireLoad(String port, Function<String, Exchange> acquire, Function<String, Exchange> release) {
    server = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    this.acquire = acquire;
    this.release = release;
  }

  @Override
  public Sample run(Shape shape, Duration time) throws IOException {
    while (callers.size() < shape.callers) {
      callers.add(connect(Worker.lockName(Integer.toString(callers.size()))));
    }
    try (Selector selector = Selector.open()) {
      for (Caller caller : callers) {
        caller.latencies.reset();
        caller.channel.register(selector, SelectionKey.OP_READ, caller);
      }
      long start = System.nanoTime();
      for (Caller caller : callers) {
        caller.send(start);
      }
      drive(selector, start + time.toNanos());
      long nanos = System.nanoTime() - start;
      return Sample.of(callers.stream().map(caller -> caller.latencies).toList(), nanos);
    }
  }

  private Caller connect(String name) throws IOException {
    SocketChannel channel = SocketChannel.open(server);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    acquire.apply(name).perform(channel.socket());
    channel.configureBlocking(false);
    return new Caller(channel, release.apply(name).then(acquire.apply(name)));
  }

  private static void drive(Selector selector, long end) throws IOException {
    int unfinished = selector.keys().size();
    while (unfinished > 0) {
      selector.select();
      for (SelectionKey key : selector.selectedKeys()) {
        if (((Caller) key.attachment()).receive(end)) {
          unfinished--;
        }
      }
      selector.selectedKeys().clear();
    }
  }

  private static final class Caller {
    final Histogram latencies = Sample.histogram();
    final SocketChannel channel;
    private final Exchange cycle;
    private final ByteBuffer out;
    private final ByteBuffer in;
    private long sentAt;

    Caller(SocketChannel channel, Exchange cycle) {
      this.channel = channel;
      this.cycle = cycle;
      out = ByteBuffer.allocateDirect(cycle.request.length).put(cycle.request);
      in = ByteBuffer.allocateDirect(cycle.reply.length);
    }

    void send(long now) throws IOException {
      sentAt = now;
      in.clear();
      out.rewind();
      while (out.hasRemaining()) {
        channel.write(out);
      }
    }

    /** Returns true when its last cycle has ended. */
    boolean receive(long end) throws IOException {
      if (channel.read(in) < 0) {
        throw new EOFException("the server closed a connection");
      }
      if (in.hasRemaining()) {
        return false;
      }
      cycle.check(in.flip());
      long now = System.nanoTime();
      latencies.recordValue(now - sentAt);
      if (now - end >= 0) {
        return true;
      }
      send(now);
      return false;
    }
  }
}
