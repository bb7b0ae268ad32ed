package dev.locksmith.torture.rig;

import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.StoreServer;
import java.util.function.Consumer;

/** Servers that know nothing of each other: one, those of Redlock, or none for a local store. */
final class LoneServers extends Ensemble {
  /** Stands in a URI for the servers' addresses. */
  private static final String ADDRESSES = "%s";

  private final String kind;
  private final int count;
  private final String uriForm;
  private final Consumer<StoreServer> launcher;

  LoneServers(
      Routes routes, String kind, int count, String uriForm, Consumer<StoreServer> launcher) {
    super(routes);
    this.kind = kind;
    this.count = count;
    this.uriForm = uriForm;
    this.launcher = launcher;
  }

  static LoneServers of(
      Routes routes, String kind, int count, String uriForm, String... arguments) {
    return new LoneServers(routes, kind, count, uriForm, server -> server.launch(arguments));
  }

  @Override
  protected void launch() {
    prepare(kind, count).forEach(launcher);
  }

  @Override
  public String uri() {
    return uriForm.replace(ADDRESSES, addressesOf(servers()));
  }

  @Override
  public boolean leads(StoreServer server) {
    return true;
  }

  @Override
  protected boolean isHealthy() {
    servers().forEach(StoreServer::awaitReady);
    return true;
  }
}
