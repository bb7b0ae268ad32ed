package dev.locksmith.redis;

import static dev.locksmith.redis.Keys.bytes;
import static dev.locksmith.redis.Replies.text;

import dev.locksmith.spi.Address;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ConnectionPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Asks the sentinels for the master whenever a connection to it is opened. No connection to them is
 * kept, so none can die unseen.
 */
final class Sentinels implements Locator {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private final String name;
  private final List<Address> addresses;
  private final Access access;
  private volatile int preferred;
  private volatile @Nullable Address master;
  private volatile boolean mustPoll;
  private volatile long polledAt = System.nanoTime();

  private Sentinels(String name, List<Address> addresses, Access access) {
    this.name = name;
    this.addresses = addresses.stream().distinct().toList();
    this.access = access;
  }

  static Locator find(String name, List<Address> addresses, Access access) throws StoreException {
    Sentinels sentinels = new Sentinels(name, addresses, access);
    sentinels.askInTurn();
    return sentinels;
  }

  @Override
  public Address locate() {
    try {
      askInTurn();
    } catch (StoreException e) {
      // Without its sentinels, the master most likely stays where it was.
    }
    return last();
  }

  @Override
  public Address last() {
    return Objects.requireNonNull(master);
  }

  /**
   * Steps reveal a failover, unless the master hides its replicas. Then the sentinels must be
   * asked.
   */
  @Override
  public Address current() {
    long now = System.nanoTime();
    if (!mustPoll || now - polledAt < POLL_INTERVAL.toNanos()) {
      return last();
    }
    polledAt = now;
    return locate();
  }

  @Override
  public boolean isPolled() {
    return mustPoll;
  }

  @Override
  public void expectNoSignOfFailover() {
    mustPoll = true;
  }

  /** The sentinel that answered last may be cut off from the others. */
  @Override
  public void doubt() {
    preferred = (preferred + 1) % addresses.size();
  }

  private void askInTurn() throws StoreException {
    StoreException failure = null;
    int first = preferred;
    for (int tried = 0; tried < addresses.size(); tried++) {
      int index = (first + tried) % addresses.size();
      boolean lastHope = master == null && tried == addresses.size() - 1;
      try {
        master =
            masterAccordingTo(
                addresses.get(index),
                lastHope ? StoreSettings.STEP_TIMEOUT : ConnectionPool.PROBE_TIMEOUT);
        preferred = index;
        return;
      } catch (JedisException e) {
        if (failure == null || !failure.isRefusal()) {
          failure = RedisFailures.describe("Redis Sentinel at " + addresses.get(index), e);
        }
      }
    }
    throw Objects.requireNonNull(failure);
  }

  private Address masterAccordingTo(Address sentinel, Duration timeout) {
    if (ask(sentinel, "GET-MASTER-ADDR-BY-NAME", timeout) instanceof List<?> reply) {
      return new Address(text(reply.get(0)), Integer.parseInt(text(reply.get(1))));
    }
    throw new JedisDataException("No such master with that name");
  }

  @Override
  public boolean vouches() {
    Address ours = last();
    int agreeing = 0;
    int all = addresses.size();
    for (Address sentinel : addresses) {
      try {
        Map<String, String> view =
            Replies.table(ask(sentinel, "MASTER", ConnectionPool.PROBE_TIMEOUT));
        // Any other flag means that the master is down or that a failover has begun.
        if (!"master".equals(view.get("flags"))
            || !ours.host().equals(view.get("ip"))
            || !String.valueOf(ours.port()).equals(view.get("port"))) {
          return false;
        }
        all = Math.max(all, 1 + Integer.parseInt(view.getOrDefault("num-other-sentinels", "0")));
        agreeing++;
      } catch (JedisException e) {
        // A sentinel that does not answer counts for neither side.
      }
    }
    return agreeing > all / 2;
  }

  private Object ask(Address sentinel, String question, Duration timeout) {
    try (RedisConnection connection = new RedisConnection(sentinel, timeout)) {
      connection.logIn(access);
      return connection.ask(Protocol.Command.SENTINEL, bytes(question), bytes(name));
    }
  }
}
