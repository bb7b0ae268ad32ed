package dev.locksmith.server.raft;

import dev.locksmith.server.log.LogFormat;
import dev.locksmith.server.node.UpgradeObstacle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the log may switch to the latest format, in two rounds. The first only asks, so
 * no folder changes while any member is old or silent. The second takes each member's pledge, so
 * that none can be downgraded between its answer and the switch.
 */
final class FormatGate {
  private static final int MOST_REASON_CHARS = 300;

  private interface Question {
    boolean isAgreedBy(RaftPeer member) throws IOException;
  }

  private final MemberFormats formats;
  private final Supplier<List<RaftPeer>> members;

  /**
   * @param members gives all that the log is sent to now, including any that is being added
   */
  FormatGate(MemberFormats formats, Supplier<List<RaftPeer>> members) {
    this.formats = formats;
    this.members = members;
  }

  /** Blocks, and returns null if every member has pledged. */
  @Nullable UpgradeObstacle prepareMembers() {
    List<RaftPeer> asked = members.get();
    UpgradeObstacle obstacle =
        ask(asked, member -> formats.latestReadBy(member) >= LogFormat.VERSION);
    if (obstacle == null) {
      obstacle = ask(asked, member -> formats.pledge(member, LogFormat.VERSION));
    }
    // From its pledge on, the leader adds only members that pledge. Before, it could add any.
    if (obstacle == null && !asked.containsAll(members.get())) {
      obstacle =
          new UpgradeObstacle("its log cannot switch formats yet: a member is being added", false);
    }
    return obstacle;
  }

  private static @Nullable UpgradeObstacle ask(List<RaftPeer> members, Question question) {
    List<String> old = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    for (RaftPeer member : members) {
      try {
        if (!question.isAgreedBy(member)) {
          old.add("member " + member.getId());
        }
      } catch (IOException | RuntimeException e) {
        silent.add("member %s (%s)".formatted(member.getId(), Peers.reason(e)));
      }
    }
    if (!old.isEmpty()) {
      return obstacle(
          "its log keeps an earlier format until every member can read the latest: upgrade ",
          old,
          true);
    }
    return silent.isEmpty()
        ? null
        : obstacle(
            "its log keeps an earlier format until every member has said that it can read the latest: start, upgrade or remove ",
            silent,
            false);
  }

  private static UpgradeObstacle obstacle(String remedy, List<String> members, boolean lasting) {
    String reason = remedy + String.join(" and ", members);
    return new UpgradeObstacle(
        reason.substring(0, Math.min(MOST_REASON_CHARS, reason.length())), lasting);
  }
}
