package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisClusterException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * A Cluster, with a link to each of its servers. Jedis's cluster client is left out, because it
 * resends commands that may have run.
 */
final class ClusterLink implements RedisLink {
  private final List<Address> seeds;
  private final Access access;
  private final Duration ttl;
  private final Map<Address, ServerLink> links = new ConcurrentHashMap<>();
  private final AtomicBoolean stale = new AtomicBoolean();
  private final AtomicInteger nextToAsk = new AtomicInteger();
  private volatile SlotMap slots = new SlotMap(List.of(), "");
  private volatile boolean closed;

  private ClusterLink(List<Address> seeds, Access access, Duration ttl) {
    this.seeds = seeds;
    this.access = access;
    this.ttl = ttl;
  }

  static RedisLink open(List<Address> seeds, Access access, Duration ttl) throws StoreException {
    ClusterLink cluster = new ClusterLink(seeds, access, ttl);
    try {
      cluster.readSlots();
      return cluster;
    } catch (JedisException e) {
      cluster.close();
      throw RedisFailures.describe(cluster, e);
    }
  }

  @Override
  public Object send(byte[] key, ProtocolCommand command, byte[]... arguments) {
    Address master = masterOf(key);
    try {
      return on(master, connection -> connection.ask(command, arguments));
    } catch (JedisRedirectionException redirection) {
      HostAndPort target = redirection.getTargetNode();
      String host = target.getHost().isEmpty() ? master.host() : target.getHost();
      boolean moving = redirection instanceof JedisAskDataException;
      if (!moving) {
        stale.set(true);
      }
      return on(
          new Address(host, target.getPort()),
          connection -> {
            if (moving) {
              connection.ask(Protocol.Command.ASKING);
            }
            return connection.ask(command, arguments);
          });
    }
  }

  @Override
  public List<Object> sendAll(byte[] key, List<CommandArguments> commands) {
    return on(masterOf(key), connection -> connection.askAll(commands));
  }

  /** Leaves the reading of the map, and every redirection, to a blocking step. */
  @Override
  public CompletableFuture<Optional<DirectReply>> sendDirectly(
      byte[] key, CommandArguments command, long replicas) {
    Address master = stale.get() ? null : slots.masterOf(key).orElse(null);
    if (master == null) {
      return DirectReply.unsent();
    }
    return linkTo(master)
        .sendDirectly(key, command, replicas)
        .whenComplete(
            (reply, failure) -> {
              if (failure != null) {
                doubt(master);
              }
            });
  }

  @Override
  public void listen(BinaryJedisPubSub listener, byte[] channel, Consumer<Runnable> connected) {
    try {
      linkTo(masterOf(channel)).listen(listener, channel, connected);
    } catch (JedisConnectionException e) {
      stale.set(true);
      throw e;
    }
  }

  private <T> T on(Address server, Function<RedisConnection, T> work) {
    try {
      return linkTo(server).use(work);
    } catch (JedisException e) {
      if (e instanceof JedisConnectionException
          || e instanceof JedisClusterException
          || RedisFailures.isFromReplica(e)) {
        doubt(server);
      }
      throw e;
    }
  }

  /** The next map comes from another node, since this one may be silent. */
  private void doubt(Address server) {
    nextToAsk.set(known().indexOf(server) + 1);
    stale.set(true);
  }

  private Address masterOf(byte[] key) {
    // One step reads the map, and the others go by the old one meanwhile.
    if (stale.getAndSet(false)) {
      readSlots();
    }
    Optional<Address> master = slots.masterOf(key);
    if (master.isEmpty()) {
      stale.set(true);
      throw new JedisClusterException("CLUSTERDOWN no master has the slot of this lock");
    }
    return master.get();
  }

  private void readSlots() {
    List<Address> candidates = known();
    JedisException failure = null;
    for (int tried = 0; tried < candidates.size(); tried++) {
      Address node = candidates.get(Math.floorMod(nextToAsk.getAndIncrement(), candidates.size()));
      try {
        Object reply =
            linkTo(node)
                .use(connection -> connection.ask(Protocol.Command.CLUSTER, bytes("SLOTS")));
        slots = new SlotMap(reply, node.host());
        closeLinksToFormerNodes();
        return;
      } catch (JedisException e) {
        failure = failure == null || failure instanceof JedisConnectionException ? e : failure;
      }
    }
    stale.set(true);
    throw Objects.requireNonNull(failure);
  }

  private List<Address> known() {
    return Stream.concat(seeds.stream(), slots.servers().stream()).distinct().toList();
  }

  private void closeLinksToFormerNodes() {
    List<Address> former = new ArrayList<>(links.keySet());
    former.removeAll(known());
    former.stream().map(links::remove).filter(Objects::nonNull).forEach(ServerLink::close);
  }

  private ServerLink linkTo(Address server) {
    ServerLink link =
        links.computeIfAbsent(server, at -> new ServerLink(Locator.of(at), access, ttl));
    if (closed) {
      link.close();
    }
    return link;
  }

  @Override
  public void startAfresh() {
    stale.set(true);
  }

  @Override
  public boolean isCluster() {
    return true;
  }

  @Override
  public void close() {
    closed = true;
    links.values().forEach(ServerLink::close);
  }

  @Override
  public String toString() {
    return "Redis Cluster at " + seeds.get(0);
  }
}
