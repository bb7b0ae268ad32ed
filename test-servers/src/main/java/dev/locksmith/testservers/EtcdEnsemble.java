package dev.locksmith.testservers;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Three members of etcd. */
public final class EtcdEnsemble extends Ensemble {
  private final String scheme;

  /** Takes the URI's scheme, which chooses the API. */
  public EtcdEnsemble(Routes routes, String scheme) {
    super(routes);
    this.scheme = scheme;
  }

  @Override
  protected void launch() {
    List<StoreServer> members = prepare("etcd", 3);
    String cluster =
        members.stream().map(each -> "m" + each.port() + "=" + peerUrl(each)).collect(joining(","));
    for (StoreServer member : members) {
      member.launch(
          "--name=m" + member.port(),
          "--initial-advertise-peer-urls=" + peerUrl(member),
          "--initial-cluster=" + cluster);
    }
    members.forEach(StoreServer::awaitReady);
  }

  private String peerUrl(StoreServer member) {
    return "http://" + routes.to(member, member.port() + 1);
  }

  @Override
  public String uri() {
    return scheme + "://" + addressesOf(servers());
  }

  @Override
  public boolean leads(StoreServer member) {
    return httpGet(member.port(), "/v2/stats/self").contains("StateLeader");
  }

  @Override
  protected boolean isHealthy() {
    return servers().stream().allMatch(each -> httpGet(each.port(), "/health").contains("true"));
  }
}
