package dev.locksmith.server.raft;

import dev.locksmith.server.log.LogFormat;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.SetConfigurationRequestProto;
import org.apache.ratis.proto.grpc.AdminProtocolServiceGrpc;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.util.ProtoUtils;

/**
 * Lets a change of members reach Ratis only if each new member pledges the format that this member
 * has pledged, and holds back any later pledge until Ratis has answered.
 *
 * <p>The member that receives the request must judge it. The one that sent it may have given up or
 * restarted, and then pledged, while its request was still on the way.
 */
record AdditionFilter(FormatPledge ownPledge, MemberFormats formats) implements ServerInterceptor {
  private static final String CHANGE_OF_MEMBERS =
      AdminProtocolServiceGrpc.getSetConfigurationMethod().getFullMethodName();

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    if (!call.getMethodDescriptor().getFullMethodName().equals(CHANGE_OF_MEMBERS)) {
      return next.startCall(call, headers);
    }
    MemberChange<Q, A> change = new MemberChange<>(call);
    return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(
        next.startCall(change, headers)) {
      private List<RaftPeer> joiners = List.of();

      @Override
      public void onMessage(Q message) {
        joiners = joinersIn((SetConfigurationRequestProto) message);
        super.onMessage(message);
      }

      /** This is when gRPC hands the request to Ratis. */
      @Override
      public void onHalfClose() {
        if (change.begin(joiners)) {
          super.onHalfClose();
        }
      }
    };
  }

  private static List<RaftPeer> joinersIn(SetConfigurationRequestProto request) {
    List<RaftPeer> current = ProtoUtils.toRaftPeers(request.getCurrentPeersList());
    return ProtoUtils.toRaftPeers(request.getPeersList()).stream()
        .filter(peer -> !current.contains(peer))
        .toList();
  }

  /** One call, which Ratis closes when the change is over, even if the caller has gone. */
  private final class MemberChange<Q, A>
      extends ForwardingServerCall.SimpleForwardingServerCall<Q, A> {
    private volatile boolean begun;

    MemberChange(ServerCall<Q, A> call) {
      super(call);
    }

    /** Returns false if it has refused the call. */
    boolean begin(List<RaftPeer> joiners) {
      int format = ownPledge.beginAddition();
      begun = true;
      try {
        for (RaftPeer joiner : joiners) {
          Membership.requireNewEnough(
              joiner, format == LogFormat.FIRST_VERSION || formats.pledge(joiner, format));
        }
        return true;
      } catch (IOException | RuntimeException e) {
        close(Status.FAILED_PRECONDITION.withDescription(Peers.reason(e)), new Metadata());
        return false;
      }
    }

    @Override
    public void close(Status status, Metadata trailers) {
      if (begun) {
        begun = false;
        ownPledge.endAddition();
      }
      super.close(status, trailers);
    }
  }
}
