package dev.locksmith.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.protocol.ClientMessage;
import dev.locksmith.protocol.Frames;
import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.protocol.ServerMessage;
import dev.locksmith.protocol.Sharing;
import dev.locksmith.server.log.Change;
import dev.locksmith.server.log.Entry;
import dev.locksmith.server.log.LogFormat;
import dev.locksmith.server.log.LogState;
import dev.locksmith.server.log.LoggedSession;
import dev.locksmith.server.log.Scope;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the simulation does not reach, told as exchanges with one leader whose log we commit. */
class ServerNodeTest implements Host {
  private final ServerNode node =
      new ServerNode(this, new Limits(9, 9, 9, 9, 2, 1 << 20, 3, 100_000), Observer.NONE);
  private final Queue<Entry> proposed = new ArrayDeque<>();
  private final Queue<Long> preparations = new ArrayDeque<>();
  private long now;

  private final class Client implements ClientLink {
    final List<Object> heard = new ArrayList<>();
    final ClientConnection connection;
    String address = "client:1";
    Rights rights = Rights.UNNAMED;
    boolean trusted = true;
    boolean reading = true;
    boolean writable = true;
    int room = Integer.MAX_VALUE;
    boolean closed;

    Client(boolean classic) {
      connection = node.connected(this, classic, () -> rights);
    }

    Object ask(Request request) {
      heard.clear();
      node.received(connection, request);
      return last();
    }

    Object last() {
      return heard.isEmpty() ? "nothing" : heard.get(heard.size() - 1);
    }

    @Override
    public void send(Response response) {
      heard.add(response);
    }

    @Override
    public void send(ClientMessage message) {
      heard.add(message);
    }

    @Override
    public void sendLazily(Response response) {
      heard.add(response);
    }

    @Override
    public boolean isWritable() {
      return writable && heard.size() < room;
    }

    @Override
    public void setReading(boolean reading) {
      this.reading = reading;
    }

    @Override
    public void close(String reason) {
      closed = true;
    }

    @Override
    public boolean mayAdminister() {
      return trusted;
    }

    @Override
    public String remoteAddress() {
      return address;
    }
  }

  @BeforeEach
  void lead() {
    node.elected();
    commit();
  }

  private void commit() {
    while (!proposed.isEmpty()) {
      node.applied(proposed.remove());
    }
  }

  private Client session() {
    Client client = new Client(false);
    client.ask(new Request.Open(1, 60_000, "owner", "a"));
    commit();
    return client;
  }

  private static Request.Acquire acquire(long claim) {
    return new Request.Acquire(claim, "a", 0, true);
  }

  private static Request.PutRecord put(String key, String seen, int bytes) {
    return new Request.PutRecord(1, key, seen, ByteBuffer.allocate(bytes));
  }

  /** Returns a client without a session, of a log that has switched to records. */
  private Client recordsClient() {
    Client client = new Client(false);
    client.ask(put("first", "", 0));
    node.membersPrepared(preparations.remove(), null);
    commit();
    assertThat(client.last()).isEqualTo(new Response.Done(1, true));
    return client;
  }

  private Object outcome(Client client, Request request) {
    client.ask(request);
    commit();
    return client.last();
  }

  private String versionOf(Client client, String key) {
    outcome(client, new Request.ReadRecord(1, key));
    return ((Response.RecordFound) client.heard.get(0)).version();
  }

  @Test
  void callersOfANameThatIsJustBeingLoggedAreServedInOrder() {
    Client client = session();
    client.ask(new Request.Acquire(1, "new", 0, true));
    client.ask(new Request.Acquire(2, "new", 0, true));
    node.applied(proposed.remove());
    client.ask(new Request.Acquire(3, "new", 0, true));

    client.ask(new Request.Release(1));

    assertThat(client.heard)
        .filteredOn(Response.Granted.class::isInstance)
        .extracting("claim")
        .containsExactly(2L);
  }

  @Test
  void aCallerWhoLeftWhileItsNameWasLoggedIsPassedOver() {
    Client client = session();
    client.ask(new Request.Acquire(1, "new", 0, true));
    client.ask(new Request.Acquire(2, "newer", 0, true));
    client.ask(new Request.Acquire(3, "new", 0, true));
    client.ask(new Request.Release(1));
    client.heard.clear();

    node.applied(proposed.remove());
    assertThat(client.heard).extracting("claim").containsExactly(3L);
    commit();
    assertThat(client.heard).extracting("claim").containsExactly(3L, 2L);
  }

  @Test
  void aWriteBeforeTheSwitchHearsWhatIsInTheWay() {
    Client client = new Client(false);
    client.ask(put("k", "", 1));
    node.membersPrepared(preparations.remove(), new UpgradeObstacle("start c", false));
    assertThat(client.last())
        .isEqualTo(new Response.Unavailable(1, "it keeps no records yet, since start c"));
    client.ask(put("k", "", 1));
    node.membersPrepared(preparations.remove(), new UpgradeObstacle("upgrade c", true));
    assertThat(client.last())
        .isEqualTo(new Response.Failed(1, "it keeps no records yet, since upgrade c"));
    assertThat(proposed).isEmpty();
  }

  @Test
  void pledgesThatAnEarlierEpochTookSwitchNothing() {
    new Client(false).ask(put("k", "", 1));
    lead();
    node.membersPrepared(preparations.remove(), null);
    assertThat(proposed).isEmpty();
  }

  @Test
  void aClientThatMayLockMayChangeRecords() {
    Client stranger = recordsClient();
    stranger.trusted = false;
    assertThat(
            outcome(stranger, new Request.DeleteRecord(1, "first", versionOf(stranger, "first"))))
        .isEqualTo(new Response.Done(1, true));
  }

  @Test
  void writesInOneBatchCountAgainstTheLimitOfRecordsTogether() {
    Client client = recordsClient();
    client.heard.clear();
    List.of("a", "b", "c").forEach(key -> node.received(client.connection, put(key, "", 0)));
    commit();
    assertThat(client.heard)
        .hasSize(3)
        .startsWith(new Response.Done(1, true), new Response.Done(1, true));
    assertThat(client.last()).asString().contains("Failed", "at most 3 records");
    assertThat(outcome(client, put("a", versionOf(client, "a"), 9)))
        .isEqualTo(new Response.Done(1, true));
  }

  @Test
  void aFloodOfWritesIsBoundedAndDelaysNoHeartbeat() {
    Client writer = recordsClient();
    Client holder = session();
    writer.heard.clear();
    for (int i = 0; i < 600; i++) {
      node.received(writer.connection, put("first", "stale", Frames.MOST_VALUE_BYTES));
    }
    assertThat(writer.heard).isNotEmpty().allMatch(Response.Unavailable.class::isInstance);
    holder.ask(new Request.Heartbeat(7));
    node.applied(proposed.remove());
    node.applied(proposed.remove());
    assertThat(holder.last()).isEqualTo(new Response.Done(7, true));
    commit();
    assertThat(writer.heard).hasSize(600);
  }

  @Test
  void anEntryOfTheLongestSessionsAndRecordsFitsRatissBuffer() {
    Client writer = recordsClient();
    String name = "\0".repeat(254);
    Proposals proposals = node.leadership().proposals;
    writer.ask(put("a", "", 0));
    node.received(writer.connection, put("b", "", Frames.MOST_VALUE_BYTES));
    for (int i = 0; i < 300; i++) {
      proposals.commit(
          new Change.PutSession(new LoggedSession(i, 1, 1, name, Scope.of(name, name, name, name))),
          () -> {});
    }
    while (!proposed.isEmpty()) {
      assertThat(LogFormat.encode(proposed.element())).hasSizeLessThan(255 << 10);
      node.applied(proposed.remove());
    }
    assertThat(node.load().records()).isEqualTo(3);
  }

  @Test
  void recordsWaitForAReaderThatIsBehind() {
    Client client = recordsClient();
    client.writable = false;
    assertThat(outcome(client, new Request.ListRecords(1, "", ""))).isEqualTo("nothing");
    assertThat(outcome(client, new Request.ReadRecord(2, "first"))).isEqualTo("nothing");
    client.writable = true;
    node.drained(client.connection);
    assertThat(client.heard).hasSize(4).contains(new Response.Done(1, true));
  }

  @Test
  void theHoldersOfOneNameWaitForAReaderThatIsBehind() {
    Client holder = session();
    for (int claim = 1; claim <= 5; claim++) {
      holder.ask(new Request.Acquire(claim, "a", Sharing.SHARED, true));
    }
    Client reader = new Client(false);
    reader.room = 2;
    outcome(reader, new Request.Describe(1, "a"));
    assertThat(reader.heard).hasSize(2);

    holder.ask(new Request.Release(5));
    reader.room = 10;
    node.drained(reader.connection);
    assertThat(reader.heard).hasSize(5).endsWith(new Response.Done(1, true));
  }

  @Test
  void rightsThatChangeOnAConnectionOfAnEarlierEpochTouchNothing() {
    Client earlier = session();
    earlier.ask(acquire(1));
    earlier.ask(acquire(2));
    node.elected();
    commit();
    ServerNode.Load before = node.load();

    earlier.rights = Rights.none("earlier");
    node.rightsChanged(earlier.connection);
    assertThat(node.load()).isEqualTo(before);
  }

  @Test
  void aBackupIsForAdminsAndWaitsForConfirmedLeadership() {
    Client client = new Client(false);
    assertThat(client.ask(new Request.Backup(1))).isEqualTo("nothing");
    commit();
    assertThat(client.heard)
        .hasExactlyElementsOfTypes(Response.BackupPart.class, Response.Done.class);
    client.trusted = false;
    assertThat(outcome(client, new Request.Backup(2))).isInstanceOf(Response.Failed.class);
    assertThat(client.heard).hasSize(1);
  }

  @Test
  void anUntrustedClientCannotEvict() {
    Client holder = session();
    long token = ((Response.Granted) holder.ask(acquire(1))).token();
    Client stranger = new Client(false);
    stranger.trusted = false;

    assertThat(stranger.ask(new Request.Revoke(1, "a", token)))
        .asString()
        .contains("secret or a client certificate");
    assertThat(holder.last()).isInstanceOf(Response.Granted.class);
  }

  @Test
  void onlyTheHostThatPlacedAHoldCanEndItWithoutRights() {
    Client holder = session();
    long token = ((Response.Granted) holder.ask(acquire(1))).token();
    holder.ask(new Request.Hold(1, 1, 3_600_000));
    holder.ask(new Request.Close());
    commit();
    Client later = new Client(false);
    later.trusted = false;

    later.address = "stranger:1";
    assertThat(later.ask(new Request.Revoke(1, "a", token))).isInstanceOf(Response.Failed.class);
    later.address = "client:2";
    later.ask(new Request.Revoke(2, "a", token));
    commit();
    assertThat(session().ask(acquire(1))).isInstanceOf(Response.Granted.class);
  }

  @Test
  void grantsWaitForTheNextBlockOfTokensToCommit() {
    Client client = session();
    long last = 0;
    for (long i = 0; i < LogState.TOKENS_PER_BLOCK; i++) {
      last = ((Response.Granted) client.ask(acquire(1))).token();
      client.ask(new Request.Release(1));
    }
    assertThat(client.ask(new Request.Acquire(1, "a", 0, false)))
        .isEqualTo(new Response.Undecided(1));
    assertThat(client.ask(acquire(2))).isInstanceOf(Response.Queued.class);

    commit();
    assertThat(((Response.Granted) client.last()).token()).isGreaterThan(last);
  }

  @Test
  void aClientCannotReassertALockThatItWasNeverGiven() {
    Client holder = session();
    long token = ((Response.Granted) holder.ask(acquire(1))).token();
    Response.Opened own = (Response.Opened) session().last();

    Client liar = new Client(false);
    liar.ask(new Request.Resume(2, own.session(), own.key()));
    liar.ask(new Request.Reassert(7, "a", 0, token + 1, 0, 0));
    assertThat(liar.ask(new Request.Reasserted())).isEqualTo(new Response.Revoked(7));
    assertThat(node.load().leases()).isOne();
  }

  @Test
  void aPageWaitsOnlyForEarlierSessionsThatMayHoldItsNames() {
    Client holder = session();
    Response.Opened own = (Response.Opened) holder.last();
    long token = ((Response.Granted) holder.ask(acquire(1))).token();
    lead();

    Client reader = new Client(false);
    reader.ask(new Request.ListPage(1, "a", ""));
    reader.ask(new Request.ListPage(2, "b", ""));
    commit();
    assertThat(reader.heard).containsExactly(new Response.Done(2, true));

    Client back = new Client(false);
    back.ask(new Request.Resume(2, own.session(), own.key()));
    back.ask(new Request.Reassert(1, "a", 0, token, 0, 0));
    back.ask(new Request.Reasserted());
    node.tick();
    assertThat(reader.heard.get(1)).hasFieldOrPropertyWithValue("token", token);
    assertThat(reader.last()).isEqualTo(new Response.Done(1, true));
  }

  @Test
  void sessionsAreLimited() {
    session();
    session();
    assertThat(session().last()).asString().contains("at most 2 sessions");
  }

  @Test
  void aClientThatFloodsAStalledLogIsNotReadUntilItCommits() {
    Client client = session();
    for (int sent = 0; client.reading; sent++) {
      assertThat(sent).isLessThan(2_000);
      client.ask(new Request.Heartbeat(sent));
    }
    commit();
    assertThat(client.reading).isTrue();
  }

  @Test
  void anEvictedClassicHolderIsDisconnectedAndGetsATtlToStop() {
    Client classic = new Client(true);
    commit();
    node.received(classic.connection, new ServerMessage(ServerMessage.Type.ACQUIRE, "a"));
    Client next = session();
    next.ask(new Request.Describe(1, "a"));
    commit();
    next.ask(new Request.Revoke(2, "a", ((Response.Grant) next.heard.get(0)).token()));
    commit();
    assertThat(classic.closed).isTrue();
    node.closed(classic.connection);

    next.ask(acquire(1));
    now += TimeUnit.SECONDS.toNanos(9);
    node.tick();
    assertThat(next.last()).isInstanceOf(Response.Queued.class);
    now += TimeUnit.SECONDS.toNanos(2);
    node.tick();
    assertThat(next.last()).isInstanceOf(Response.Granted.class);
  }

  @Test
  void aLeaderThatCannotConfirmClosesClassicClientsWellInsideTheirTtl() {
    Client classic = new Client(true);
    commit();
    now += TimeUnit.SECONDS.toNanos(4);
    node.tick();
    assertThat(classic.closed).isFalse();

    now += TimeUnit.SECONDS.toNanos(2);
    node.received(classic.connection, new ServerMessage(ServerMessage.Type.ACQUIRE, "a"));
    assertThat(classic.closed).isTrue();
    assertThat(classic.heard).isEmpty();
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public long wallMicros() {
    return 1;
  }

  @Override
  public long random() {
    return 42;
  }

  @Override
  public String advertisedAddress() {
    return "";
  }

  @Override
  public void propose(Entry entry) {
    proposed.add(entry);
  }

  @Override
  public boolean isSoleMember() {
    return false;
  }

  @Override
  public void prepareMembers(long epoch) {
    preparations.add(epoch);
  }
}
