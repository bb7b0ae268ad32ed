package dev.locksmith.gateway;

import dev.locksmith.Locks;
import dev.locksmith.support.Daemons;
import dev.locksmith.support.Reloadable;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A running gateway. */
public final class HttpGateway implements AutoCloseable {
  private final EventLoopGroup group;
  private final ScheduledExecutorService fileWatcher;
  private final StoreLinks links;
  private final ApiRoutes routes;
  private final String url;
  private boolean closed;

  /**
   * Connects to the store, and then listens.
   *
   * @param site makes the dashboard, on a connection that it must leave open
   * @param log takes lines for the operator, on any thread
   * @throws IllegalArgumentException if a file or the URI is unusable
   * @throws dev.locksmith.LockUnavailableException if the store is
   * @throws java.io.UncheckedIOException if the port is
   */
  public HttpGateway(
      GatewaySettings settings,
      CommandForms forms,
      Function<Locks, MountedSite> site,
      Consumer<String> log) {
    this(settings, forms, site, log, GatewayLimits.ofThisProcess());
  }

  HttpGateway(
      GatewaySettings settings,
      CommandForms forms,
      Function<Locks, MountedSite> site,
      Consumer<String> log,
      GatewayLimits limits) {
    PortSecrets secrets = new PortSecrets(settings, log);
    GatewayMetrics metrics = new GatewayMetrics();
    links = new StoreLinks(settings, metrics);
    group =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("locksmith-gateway", true), NioIoHandler.newFactory());
    GatewayLoop loop = new GatewayLoop(group.next(), log);
    ServedLeases leases = new ServedLeases(loop, metrics);
    routes =
        new ApiRoutes(
            loop,
            secrets,
            metrics,
            forms,
            new WaitingCalls(loop, limits, metrics, links, leases),
            leases,
            new StoreReadings(links.forReading(), forms),
            site.apply(links.forReading()));
    fileWatcher =
        Executors.newSingleThreadScheduledExecutor(task -> Daemons.create("gateway-files", task));
    var unused =
        fileWatcher.scheduleWithFixedDelay(
            secrets::reloadIfSettled, 0, Reloadable.LOOK_EVERY_MILLIS, TimeUnit.MILLISECONDS);
    int port;
    try {
      port = new WebPort(loop, limits, secrets, metrics, routes::serve).listen(settings.address());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    String host = NetUtil.toAddressString(settings.address().getAddress());
    url =
        (settings.tls() == null ? "http://" : "https://")
            + NetUtil.toSocketAddressString(host, port);
    if (limits.areLoweredByOpenFiles()) {
      log.accept(
          "the limit on open files leaves room for only %d connections: raise ulimit -n for more"
              .formatted(limits.connections()));
    }
  }

  /** Returns where it listens, such as {@code http://127.0.0.1:9080}. */
  public String url() {
    return url;
  }

  /**
   * Stops without breaking a promise. It turns waiters away and renews nothing, but takes releases
   * and outcomes until every lease has ended or lapsed. Only then does it leave the store.
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    onLoop(this::drain);
    onLoop(links::closeAll);
    routes.site().close();
    routes.readings().close();
    fileWatcher.shutdownNow();
    group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private CompletableFuture<?> drain() {
    routes.leases().stopRenewing();
    routes.waiting().withdrawAll();
    int held = routes.metrics().leases;
    if (held > 0) {
      routes.loop().log().accept("stops once its leases are released or have lapsed: " + held);
    }
    return links.whenUnused();
  }

  private void onLoop(Supplier<CompletableFuture<?>> step) {
    CompletableFuture.completedFuture(true).thenComposeAsync(go -> step.get(), group).join();
  }
}
