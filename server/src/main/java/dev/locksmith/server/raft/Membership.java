package dev.locksmith.server.raft;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.server.config.ClusterConfig;
import dev.locksmith.server.log.LogFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.client.api.GroupManagementApi;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out {@code locksmithctl cluster} on any member. Its calls block. */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final long TRANSFER_MILLIS = 5_000;

  /** A member that was started just before the command takes a moment to open its peer port. */
  private static final long JOINER_START_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final long ELECTION_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final ClusterConfig config;
  private final Peers peers;
  private final PeerServices services;
  private final RaftServer.Division division;
  private final RaftGroupId group;
  private final List<RaftPeer> members;

  Membership(ClusterConfig config, PeerServices services, RaftServer.Division division) {
    this.config = config;
    this.services = services;
    peers = services.peers;
    this.division = division;
    group = division.getMemberId().getGroupId();
    members =
        division.getRaftConf().getCurrentPeers().stream()
            .sorted(Comparator.comparing(peer -> peer.getId().toString()))
            .toList();
  }

  /** Returns the members for a status, and nothing for a change. */
  List<Response> carryOut(Request.Administer request) throws IOException {
    switch (request.action()) {
      case STATUS -> {
        return members.stream().map(member -> describe(request.call(), member)).toList();
      }
      case ADD -> add(request.member(), request.address());
      case REMOVE -> remove(named(request.member()));
      case TRANSFER -> transferTo(named(request.member()));
    }
    return List.of();
  }

  private Response describe(long call, RaftPeer member) {
    // A sole server has no peer address.
    String address = Objects.requireNonNullElse(member.getAddress(), "");
    return new Response.Member(call, member.getId().toString(), address, role(member));
  }

  private String role(RaftPeer member) {
    try {
      boolean itself = member.getId().equals(division.getId());
      if (!itself && services.foreigners.include(member, group)) {
        return "foreign";
      }
      RaftPeerRole role =
          itself
              ? division.getInfo().getCurrentRole()
              : peers.ask(
                  group,
                  member,
                  client ->
                      client
                          .getGroupManagementApi(member.getId())
                          .info(group)
                          .getRoleInfoProto()
                          .getRole());
      return role == RaftPeerRole.LEADER ? "leader" : "follower";
    } catch (IOException | RuntimeException e) {
      return "unreachable";
    }
  }

  private void add(String id, String address) throws IOException {
    if (config.peerAddress() == null) {
      throw new IllegalArgumentException(
          "this server has no peer port: restart it with LOCKSMITH_NODE_ID and LOCKSMITH_PEERS");
    }
    RaftPeer joiner = RatisSettings.peer(ClusterConfig.checkedId(id), config.peerAddress(address));
    for (RaftPeer member : members) {
      if (member.getId().equals(joiner.getId())
          || member.getAddress().equals(joiner.getAddress())) {
        throw new IllegalArgumentException(
            "member %s at %s is in the cluster already"
                .formatted(member.getId(), member.getAddress()));
      }
    }
    inviteOnceStarted(joiner);
    List<RaftPeer> grown = new ArrayList<>(members);
    grown.add(joiner);
    changeTo(grown);
  }

  private void inviteOnceStarted(RaftPeer joiner) throws IOException {
    int format = services.pledge.format();
    long giveUpAt = System.nanoTime() + JOINER_START_NANOS;
    while (true) {
      try {
        // The leader would refuse one that is too old, but only after it had taken its seat.
        boolean anyWillDo = format == LogFormat.FIRST_VERSION;
        requireNewEnough(joiner, anyWillDo || services.formats.latestReadBy(joiner) >= format);
        peers.ask(group, joiner, client -> invite(client.getGroupManagementApi(joiner.getId())));
        return;
      } catch (IOException e) {
        if (System.nanoTime() - giveUpAt >= 0) {
          throw new IOException(
              "start member %s first, with peer address %s (%s)"
                  .formatted(joiner.getId(), joiner.getAddress(), Peers.reason(e)));
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  static void requireNewEnough(RaftPeer joiner, boolean readsTheLog) {
    if (!readsTheLog) {
      throw new IllegalArgumentException(
          "member %s runs a release that cannot read this cluster's log: upgrade it first"
              .formatted(joiner.getId()));
    }
  }

  private boolean invite(GroupManagementApi joiner) throws IOException {
    List<RaftGroupId> groups = joiner.list().getGroupIds();
    if (groups.isEmpty()) {
      return joiner.add(RaftGroup.valueOf(group)).isSuccess();
    }
    if (!groups.contains(group)) {
      throw new IllegalArgumentException(
          "that server has a cluster of its own: start it with an empty data folder, and with this"
              + " cluster's members in its LOCKSMITH_PEERS");
    }
    return true;
  }

  private void remove(RaftPeer member) throws IOException {
    if (members.size() == 1) {
      throw new IllegalArgumentException("the last member cannot be removed");
    }
    List<RaftPeer> rest = members.stream().filter(other -> !other.equals(member)).toList();
    if (rest.stream().filter(other -> takesPart(role(other))).count() <= rest.size() / 2) {
      throw new IllegalArgumentException(
          "the remaining members would have no majority: remove an unreachable member first");
    }
    if (member.getId().equals(division.getInfo().getLeaderId())) {
      prepareHandOver();
    }
    changeTo(rest);
  }

  private static boolean takesPart(String role) {
    return role.equals("leader") || role.equals("follower");
  }

  /** Without this the next leader only waits longer, so no failure stops the command. */
  private void prepareHandOver() {
    RaftPeerId leader = division.getInfo().getLeaderId();
    for (RaftPeer member : members) {
      try {
        if (member.getId().equals(leader)) {
          services.calls.ask(member, PeerCalls.Question.PREPARE_HAND_OVER, "");
        }
      } catch (IOException e) {
        LOG.warn("Member {} did not prepare its hand-over: {}", leader, Peers.reason(e));
      }
    }
  }

  private void changeTo(List<RaftPeer> wanted) throws IOException {
    SetConfigurationRequest.Arguments change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(members)
            .setServersInNewConf(wanted)
            .build();
    askLeader(client -> client.admin().setConfiguration(change));
  }

  private void transferTo(RaftPeer member) throws IOException {
    String role = role(member);
    if (!takesPart(role)) {
      throw new IllegalArgumentException("member " + member.getId() + " is " + role);
    }
    if (role.equals("follower")) {
      prepareHandOver();
      askLeader(client -> client.admin().transferLeadership(member.getId(), TRANSFER_MILLIS));
    }
  }

  private void askLeader(Peers.Call<?> call) throws IOException {
    long giveUpAt = System.nanoTime() + ELECTION_NANOS;
    RaftPeerId leader;
    while ((leader = division.getInfo().getLeaderId()) == null) {
      if (System.nanoTime() - giveUpAt >= 0) {
        throw new IOException("no member leads");
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    peers.askLeader(RaftGroup.valueOf(group, members), leader, call);
  }

  private RaftPeer named(String id) {
    return members.stream()
        .filter(member -> member.getId().toString().equals(id))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no such member; the members are "
                        + members.stream()
                            .map(RaftPeer::getId)
                            .map(RaftPeerId::toString)
                            .toList()));
  }
}
