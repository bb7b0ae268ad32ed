package dev.locksmith.testservers;

import java.util.ArrayList;
import java.util.List;

/** Three Consul servers. They gossip over UDP too, so only clients follow the routes. */
public final class ConsulEnsemble extends Ensemble {
  /** Prepares nothing yet. */
  public ConsulEnsemble(Routes routes) {
    super(routes);
  }

  @Override
  protected void launch() {
    List<StoreServer> members = prepare("consul-member", 3);
    for (StoreServer member : members) {
      List<String> arguments =
          new ArrayList<>(
              List.of(
                  "-node=m" + member.port(),
                  "-bootstrap-expect=3",
                  "-retry-interval=1s",
                  "-hcl=autopilot{cleanup_dead_servers=false}",
                  "-hcl=performance{raft_multiplier=2}"));
      members.forEach(peer -> arguments.add("-retry-join=127.0.0.1:" + (peer.port() + 2)));
      member.launch(arguments.toArray(String[]::new));
    }
    members.forEach(StoreServer::awaitReady);
  }

  @Override
  public String uri() {
    return "consul://" + addressesOf(servers());
  }

  @Override
  public boolean leads(StoreServer member) {
    return httpGet(member.port(), "/v1/status/leader").contains(":" + (member.port() + 1));
  }

  @Override
  protected boolean isHealthy() {
    return servers().stream()
        .allMatch(each -> httpGet(each.port(), "/v1/kv/absent?consistent").startsWith("404"));
  }
}
