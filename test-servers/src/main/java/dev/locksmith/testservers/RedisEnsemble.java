package dev.locksmith.testservers;

import java.util.ArrayList;
import java.util.List;

/** What Sentinel and Cluster have in common. */
abstract class RedisEnsemble extends Ensemble {
  private final List<String> arguments;

  RedisEnsemble(Routes routes, String... arguments) {
    super(routes);
    this.arguments = List.of(arguments);
  }

  @Override
  public boolean leads(StoreServer server) {
    return replication(server).contains("role:master");
  }

  /** Starts a server with these lines in its file, and returns when it is ready. */
  void launchRedis(StoreServer server, String lines) {
    ScratchFiles.write(server.dir().resolve("redis.conf"), "repl-diskless-sync-delay 0\n" + lines);
    server.launch(arguments.toArray(String[]::new)).awaitReady();
  }

  String hostOf(StoreServer server) {
    return routes.to(server).replaceFirst(":.*", "");
  }

  String portOf(StoreServer server) {
    return routes.to(server).replaceFirst(".*:", "");
  }

  static boolean hasReplica(StoreServer master) {
    return replication(master).contains("state=online");
  }

  static boolean follows(StoreServer server) {
    return replication(server).contains("master_link_status:up");
  }

  private static String replication(StoreServer server) {
    return send(server, "INFO replication");
  }

  /** Sends space-separated words, and returns the reply with a line for each of its parts. */
  static String send(StoreServer server, String words) {
    List<String> command = new ArrayList<>(List.of("redis-cli", "-p", "" + server.port()));
    command.addAll(List.of(words.split(" ", -1)));
    return run(command).strip();
  }
}
