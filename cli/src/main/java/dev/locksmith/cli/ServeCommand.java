package dev.locksmith.cli;

import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.gateway.GatewaySettings;
import dev.locksmith.gateway.HttpGateway;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.support.TlsFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code locksmithctl serve}. No field or signature here names a type of the gateway, so that
 * describing this command to the parser loads none.
 */
@Command(description = "Serve locks and jobs over HTTP, for programs in any language.")
final class ServeCommand implements Callable<Integer> {
  private final BackendOption backend;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: 9080. 0 is any free one.")
  private int port = 9080;

  @Option(names = "--bind", paramLabel = "ADDRESS", description = "Default: 127.0.0.1.")
  private String bind = "127.0.0.1";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Required: the secret that clients send as Authorization: Bearer.")
  private @Nullable Path tokenFile;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve HTTPS with this PEM file.")
  private @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The PEM key of --tls-cert.")
  private @Nullable Path key;

  @Option(names = "--allow-plaintext", description = "Serve plain HTTP even beyond loopback.")
  private boolean allowsPlaintext;

  @Option(names = "--allow-evict", description = "Let the dashboard at /ui/ evict.")
  private boolean allowsEvicting;

  ServeCommand(BackendOption backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (tokenFile == null) {
      throw Failure.usage("serve needs --token-file FILE; locksmithctl secret FILE makes one");
    }
    if (port < 0 || port > 65535) {
      throw Failure.usage("--port must be from 0 to 65535");
    }
    String uri = backend.uri();
    if (StoreUri.parse(uri).scheme().equals("memory")) {
      throw Failure.usage(
          "a restart would free the locks of memory: under their holders; on one host, use file:");
    }
    TlsFiles tls = new TlsFiles(null, certificate, key);
    GatewaySettings settings =
        new GatewaySettings(
            uri,
            backend.prefix(),
            new InetSocketAddress(bind, port),
            tokenFile,
            tls.isGiven() ? tls : null,
            allowsPlaintext);
    HttpGateway gateway = GatewayWiring.open(settings, allowsEvicting, Program::tell);
    Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "locksmith-gateway-stop"));
    Program.OUT.println("Listening on " + gateway.url());
    Thread.sleep(Long.MAX_VALUE);
    return ExitStatus.OK;
  }
}
