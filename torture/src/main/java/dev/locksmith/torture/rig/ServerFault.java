package dev.locksmith.torture.rig;

import dev.locksmith.testservers.StoreServer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Something that can befall a server.
 *
 * @param kind its name in the summary
 * @param suits which servers it can strike
 * @param needsOthers whether its repair needs the other servers, so that it ends a round
 * @param strike strikes, and returns the repair
 */
record ServerFault(
    String kind,
    Predicate<StoreServer> suits,
    boolean needsOthers,
    Function<StoreServer, Runnable> strike) {
  static final ServerFault KILL =
      repaired(
          "kill",
          server -> {
            server.kill();
            return server::relaunch;
          });

  static final ServerFault FREEZE =
      repaired(
          "freeze",
          server -> {
            server.pause();
            return server::resume;
          });

  static ServerFault repaired(String kind, Function<StoreServer, Runnable> strike) {
    return new ServerFault(kind, server -> true, false, strike);
  }

  /** Makes a fault that passes by itself, or when the links are healed. */
  static ServerFault passing(String kind, Consumer<StoreServer> strike) {
    return repaired(
        kind,
        server -> {
          strike.accept(server);
          return () -> {};
        });
  }

  static ServerFault restartBy(String signal) {
    return passing(
        "restart",
        server -> {
          server.stop(signal);
          server.relaunch();
        });
  }

  static ServerFault cutFromClients(Links links) {
    return passing(
        "cut-from-clients",
        server -> Links.CLIENTS.forEach(client -> links.cut(client, server.address())));
  }

  /** Its clients still reach it, so it may go on as a deposed leader. */
  static ServerFault cutFromPeers(Links links) {
    return passing("cut-from-peers", server -> links.cut(Links.PEERS, server.address()));
  }

  ServerFault onlyOn(Predicate<StoreServer> some) {
    return new ServerFault(kind, some, needsOthers, strike);
  }

  ServerFault needingOthers() {
    return new ServerFault(kind, suits, true, strike);
  }

  boolean isCrashOrFailover() {
    return kind.equals("kill") || kind.equals("fail-over");
  }

  boolean endsTheProcess() {
    return kind.equals("kill") || kind.equals("restart");
  }
}
