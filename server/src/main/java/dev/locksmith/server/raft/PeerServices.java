package dev.locksmith.server.raft;

import dev.locksmith.server.config.ClusterConfig;
import java.util.function.LongSupplier;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;

/** All that this member asks of its peers and answers them, beside Raft's own messages. */
final class PeerServices {
  /** What Ratis needs to open the peer port with these services on it. */
  final Parameters parameters;

  final Peers peers;
  final PeerCalls calls;
  final FormatPledge pledge;
  final MemberFormats formats;
  final Founding founding;
  final Foreigners foreigners;

  /**
   * Wires the parts together.
   *
   * @param identity gives the cluster's identity as the applied log has it, or 0
   * @param prepareHandOver blocks until the log has all that a next leader needs
   */
  PeerServices(
      ClusterConfig config,
      DataFolder folder,
      Startup.Stored stored,
      LongSupplier identity,
      Runnable prepareHandOver) {
    parameters = RatisSettings.parameters(config);
    peers = new Peers(config);
    calls = new PeerCalls(config.id(), GrpcConfigKeys.TLS.conf(parameters));
    pledge = new FormatPledge(folder);
    formats = new FormatCalls(calls, pledge);
    founding = new Founding(config, peers, calls);
    foreigners = new Foreigners(peers, calls, stored, identity);
    calls.answer(PeerCalls.Question.OFFER_GROUP, founding::offered);
    calls.answer(
        PeerCalls.Question.PREPARE_HAND_OVER,
        unused -> {
          prepareHandOver.run();
          return "";
        });
    GrpcConfigKeys.Server.setServicesCustomizer(
        parameters,
        (port, kinds) ->
            port.addServices(calls.services())
                .intercept(new SuspectFilter(foreigners::isSuspect))
                .intercept(new AdditionFilter(pledge, formats)));
  }
}
