package dev.locksmith.server.telemetry;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.JsonEscapeUtil;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.locksmith.support.Text;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Sends the process's log to standard error, one line an event. */
public final class Logging {
  private Logging() {}

  public static void configure(int verbosity, boolean json) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setCharset(StandardCharsets.UTF_8);
    encoder.setLayout(new Line(json));
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();

    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(appender);
    root.setLevel(verbosity < 3 ? Level.WARN : Level.INFO);
    context
        .getLogger("dev.locksmith")
        .setLevel(verbosity == 0 ? Level.INFO : verbosity == 1 ? Level.DEBUG : Level.TRACE);
    // Ratis warns at length of every unreachable peer; what matters of that, we say ourselves.
    context.getLogger("org.apache.ratis").setLevel(verbosity < 3 ? Level.OFF : Level.INFO);
    // Netty wants a hardware address for ids that we never use, and loopback alone has none.
    context.getLogger("io.netty.util.internal.MacAddressUtil").setLevel(Level.ERROR);
    // The console exporter writes its metrics as log events.
    context.getLogger("io.opentelemetry.exporter.logging").setLevel(Level.INFO);
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }

  private static final class Line extends LayoutBase<ILoggingEvent> {
    private final boolean json;

    Line(boolean json) {
      this.json = json;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
      Instant time = Instant.ofEpochMilli(event.getTimeStamp());
      String trace = ThrowableProxyUtil.asString(event.getThrowableProxy());
      if (!json) {
        return "%s %-5s %s%n%s"
            .formatted(time, event.getLevel(), Text.printable(event.getFormattedMessage()), trace);
      }
      return "{\"time\":\"%s\",\"level\":\"%s\",\"logger\":\"%s\",\"message\":\"%s\"%s}%n"
          .formatted(
              time,
              event.getLevel().toString().toLowerCase(Locale.ROOT),
              JsonEscapeUtil.jsonEscapeString(event.getLoggerName()),
              JsonEscapeUtil.jsonEscapeString(event.getFormattedMessage()),
              trace.isEmpty()
                  ? ""
                  : ",\"error\":\"" + JsonEscapeUtil.jsonEscapeString(trace) + "\"");
    }
  }
}
