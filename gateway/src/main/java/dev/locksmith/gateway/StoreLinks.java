package dev.locksmith.gateway;

import dev.locksmith.Locks;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The few connections to the store. A store knows one ttl and one owner for each, so a request gets
 * the connection with the next ttl up from its own, and with its own owner while there is room.
 *
 * <p>A timed hold could stretch one ttl to all, but it costs a disk write, and an eviction ends it
 * at once, inside the time that the client was promised.
 */
final class StoreLinks {
  static final Duration DEFAULT_TTL = Duration.ofSeconds(10);
  static final Duration LONGEST_TTL = Duration.ofSeconds(60);
  static final int MOST_WITH_OWNERS = 8;

  private static final List<Duration> TTLS =
      List.of(Duration.ofSeconds(3), DEFAULT_TTL, Duration.ofSeconds(30), LONGEST_TTL);

  /** Keeps clients with a new owner in each request from making a connection for each. */
  private static final long IDLE_BEFORE_REUSE_NANOS = Duration.ofSeconds(1).toNanos();

  /** An owner of null is the gateway's own label. */
  private record Purpose(Duration ttl, @Nullable String owner) {}

  /** One connection. Closing it would release its leases, so it stays while anything uses it. */
  final class Link {
    final CompletableFuture<Locks> opened;
    private final Purpose purpose;
    private int users;
    private long idleSince;

    private Link(Purpose purpose, CompletableFuture<Locks> opened) {
      this.purpose = purpose;
      this.opened = opened;
    }

    /** Says whether the store shows its leases under the gateway's own label. */
    boolean isAnonymous() {
      return purpose.owner() == null;
    }

    void giveBack() {
      users--;
      idleSince = System.nanoTime();
      if (--allUsers == 0 && unused != null) {
        unused.complete(true);
      }
    }

    private CompletableFuture<?> close() {
      return GatewayLoop.aside(
          () -> opened.thenAccept(Locks::close).exceptionally(e -> null).join());
    }
  }

  private final Map<Purpose, Link> links = new HashMap<>();
  private final GatewaySettings settings;
  private final GatewayMetrics metrics;
  private final Locks first;
  private int allUsers;
  private @Nullable CompletableFuture<Boolean> unused;

  /** Opens the first connection, and fails as {@link Locks#connect} does. */
  StoreLinks(GatewaySettings settings, GatewayMetrics metrics) {
    this.settings = settings;
    this.metrics = metrics;
    Purpose plain = new Purpose(DEFAULT_TTL, null);
    first = connect(plain);
    add(new Link(plain, CompletableFuture.completedFuture(first)));
  }

  /** Returns a connection that stays open to the end, for reads on any thread. */
  Locks forReading() {
    return first;
  }

  /** The borrower must give it back, but not before its lease has been closed. */
  Link borrow(Duration ttl, @Nullable String owner) {
    Duration enough = TTLS.stream().filter(each -> each.compareTo(ttl) >= 0).findFirst().get();
    Purpose wanted = new Purpose(enough, owner);
    Purpose purpose =
        owner == null || links.containsKey(wanted) || makeRoom()
            ? wanted
            : new Purpose(enough, null);
    Link link = links.get(purpose);
    if (link == null || link.opened.isCompletedExceptionally()) {
      link = add(new Link(purpose, GatewayLoop.aside(() -> connect(purpose))));
    }
    link.users++;
    allUsers++;
    return link;
  }

  private Link add(Link link) {
    links.put(link.purpose, link);
    metrics.storeConnections = links.size();
    return link;
  }

  private Locks connect(Purpose purpose) {
    Locks.Builder builder =
        Locks.builder(settings.backend()).prefix(settings.prefix()).ttlUpTo(purpose.ttl());
    return (purpose.owner() == null ? builder : builder.owner(purpose.owner())).build();
  }

  /** Returns false if every connection with an owner is still needed. */
  private boolean makeRoom() {
    List<Link> owned = links.values().stream().filter(link -> !link.isAnonymous()).toList();
    if (owned.size() < MOST_WITH_OWNERS) {
      return true;
    }
    long now = System.nanoTime();
    Link idlest =
        owned.stream()
            .filter(link -> link.users == 0 && link.opened.isDone())
            .filter(link -> now - link.idleSince > IDLE_BEFORE_REUSE_NANOS)
            .max(Comparator.comparingLong(link -> now - link.idleSince))
            .orElse(null);
    if (idlest != null) {
      links.remove(idlest.purpose);
      var unusedClosing = idlest.close();
    }
    return idlest != null;
  }

  /** Completes when every lease and every wait has given its connection back. */
  CompletableFuture<?> whenUnused() {
    unused = allUsers == 0 ? CompletableFuture.completedFuture(true) : new CompletableFuture<>();
    return unused;
  }

  /**
   * Says goodbye to the store, which frees every lease at once, so {@link #whenUnused} is first.
   */
  CompletableFuture<?> closeAll() {
    return CompletableFuture.allOf(
        links.values().stream().map(Link::close).toArray(CompletableFuture<?>[]::new));
  }
}
