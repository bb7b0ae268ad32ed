package dev.locksmith.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.server.StartException;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Answers probes over HTTP: 200 if the path's check passes, and otherwise 503. */
public final class HealthPort extends ChannelInitializer<SocketChannel> {
  private static final int IDLE_SECONDS = 10;

  private final Map<String, BooleanSupplier> checks;

  private HealthPort(Map<String, BooleanSupplier> checks) {
    this.checks = checks;
  }

  public static void open(
      Loops loops, List<InetAddress> hosts, int port, Map<String, BooleanSupplier> checks)
      throws StartException {
    loops.listen(hosts, port, "LOCKSMITH_HTTP_PORT", new HealthPort(checks));
  }

  @Override
  protected void initChannel(SocketChannel channel) {
    channel
        .pipeline()
        .addLast(new ReadTimeoutHandler(IDLE_SECONDS), new HttpServerCodec(), new Probe());
  }

  private HttpResponseStatus statusOf(HttpRequest request) {
    if (request.decoderResult().isFailure()) {
      return HttpResponseStatus.BAD_REQUEST;
    }
    BooleanSupplier check = checks.get(new QueryStringDecoder(request.uri()).rawPath());
    if (check == null) {
      return HttpResponseStatus.NOT_FOUND;
    }
    return check.getAsBoolean() ? HttpResponseStatus.OK : HttpResponseStatus.SERVICE_UNAVAILABLE;
  }

  private final class Probe extends SimpleChannelInboundHandler<Object> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest request) {
        HttpResponseStatus status = statusOf(request);
        FullHttpResponse response =
            new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                status,
                Unpooled.copiedBuffer(status.reasonPhrase() + "\n", UTF_8));
        response
            .headers()
            .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
            .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
            .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var unused = context.close();
    }
  }
}
