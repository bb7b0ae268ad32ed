package dev.locksmith.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Three ZooKeeper servers, whose leader gives up after 2 s without a quorum. */
public final class ZooKeeperEnsemble extends Ensemble {
  /** Prepares nothing yet. */
  public ZooKeeperEnsemble(Routes routes) {
    super(routes);
  }

  @Override
  protected void launch() {
    List<StoreServer> members = prepare("zookeeper", 3);
    for (StoreServer member : members) {
      ScratchFiles.write(member.dir().resolve("data/myid"), "" + idOf(member));
      List<String> lines = new ArrayList<>(List.of("initLimit=25", "syncLimit=10"));
      // A server listens where its own line says.
      members.forEach(
          each -> lines.add(lineOf(each, each.equals(member) ? Routes.DIRECT : routes)));
      member.launch(lines.toArray(String[]::new));
    }
  }

  private int idOf(StoreServer member) {
    return 1 + servers().indexOf(member);
  }

  private String lineOf(StoreServer member, Routes way) {
    String electionPort = way.to(member, member.port() + 2).replaceFirst(".*:", "");
    return "server.%d=%s:%s"
        .formatted(idOf(member), way.to(member, member.port() + 1), electionPort);
  }

  @Override
  public String uri() {
    return "zookeeper://" + addressesOf(servers());
  }

  @Override
  public boolean leads(StoreServer member) {
    return status(member).contains("Mode: leader");
  }

  @Override
  protected boolean isHealthy() {
    return servers().stream().allMatch(member -> status(member).contains("Mode: "));
  }

  private static String status(StoreServer member) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), member.port())) {
      socket.setSoTimeout(10_000);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException noAnswer) {
      return "";
    }
  }
}
