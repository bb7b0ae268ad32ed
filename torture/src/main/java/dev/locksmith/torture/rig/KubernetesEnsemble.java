package dev.locksmith.torture.rig;

import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.ScratchFiles;
import dev.locksmith.testservers.StoreServer;
import java.nio.file.Path;

/** An API server, and the etcd that keeps its data. */
final class KubernetesEnsemble extends Ensemble {
  private static final String KUBECONFIG =
      """
      current-context: test
      contexts: [{name: test, context: {cluster: loopback, user: admin}}]
      clusters: [{name: loopback, cluster: {server: "https://%s", certificate-authority: "%s"}}]
      users: [{name: admin, user: {token: dummy}}]
      """;

  KubernetesEnsemble(Routes routes) {
    super(routes);
  }

  @Override
  protected void launch() {
    StoreServer api = prepare("kube-apiserver", 1).get(0);
    StoreServer etcd = prepare("etcd", 1).get(0).launch().awaitReady();
    TestCertificates certificates = TestCertificates.in(api.dir().resolve("tls"));
    ScratchFiles.write(api.dir().resolve("tokens.csv"), "dummy,admin,1,system:masters\n");
    ScratchFiles.write(kubeconfig(), KUBECONFIG.formatted(routes.to(api), certificates.ca()));
    api.launch(
        "--etcd-servers=http://" + etcd.address(),
        "--tls-cert-file=" + certificates.server().certificate(),
        "--tls-private-key-file=" + certificates.server().key());
  }

  private Path kubeconfig() {
    return servers().get(0).dir().resolve("kubeconfig.yaml");
  }

  @Override
  public String uri() {
    return "kubernetes:///default?kubeconfig=" + kubeconfig();
  }

  @Override
  public boolean leads(StoreServer server) {
    return server.equals(servers().get(0));
  }

  @Override
  protected boolean isHealthy() {
    servers().forEach(StoreServer::awaitReady);
    return true;
  }
}
