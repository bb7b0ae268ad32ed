package dev.locksmith;

import dev.locksmith.engine.EngineBuilder;
import dev.locksmith.spi.StoreOpener;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A connection to one backend, and the source of its locks. It is thread-safe; an application needs
 * only one. Releases add methods to this interface, so do not implement it.
 *
 * <pre>{@code
 * try (Locks locks = Locks.connect("locksmith://localhost:9000");
 *     Lease lease = locks.lock("invoice/42").acquire()) {
 *   ledger.write(entry, lease.token());
 * }
 * }</pre>
 */
public interface Locks extends AutoCloseable {
  /**
   * Connects with the default ttl and owner.
   *
   * @throws IllegalArgumentException if the URI is malformed or its module is missing
   * @throws LockUnavailableException if the backend cannot be reached, or is unsafe to use
   */
  static Locks connect(String uri) {
    return builder(uri).build();
  }

  /** Starts a connection to the backend that the URI names. */
  static Builder builder(String uri) {
    return EngineBuilder.forUri(uri);
  }

  /** Starts a connection without a URI, for backends that wrap an application's own client. */
  static Builder builder(StoreOpener opener) {
    return new EngineBuilder(opener);
  }

  /**
   * Names an exclusive lock, without asking the backend.
   *
   * @param name any well-formed text of 1 to 254 UTF-8 bytes, compared byte for byte
   * @throws IllegalArgumentException if the name is anything else, or has the form of a permit's or
   *     a marker's name, such as {@code exports@permit:0}
   */
  DistributedLock lock(String name);

  /**
   * Names a lock that any number may hold together, though never beside a holder of {@link #lock}
   * of that name.
   *
   * @throws UnsupportedOperationException on a backend that has no shared locks
   */
  DistributedLock sharedLock(String name);

  /**
   * Names a lock that up to so many may hold together. All its users must give the same number, and
   * use the name for nothing else.
   *
   * @param permits 1 to 1,000
   */
  DistributedLock semaphore(String name, int permits);

  /**
   * Names a set of exclusive locks that are taken all together or not at all. Callers cannot
   * deadlock, in whatever order they give the names. Losing one lock loses the lease.
   *
   * @param names 1 to 1,000 names; repeats count once
   */
  DistributedLock lockAll(Collection<String> names);

  /** Like {@link #lockAll(Collection)}. */
  default DistributedLock lockAll(String... names) {
    return lockAll(List.of(names));
  }

  /**
   * Names a scheduled job, without asking the backend.
   *
   * @param name as for {@link #lock}
   */
  Job job(String name, Schedule schedule);

  /** Describes every job that has a record, in order of name. It only reads. */
  List<JobInfo> jobs();

  /** Describes one job, if it has a record. It only reads. */
  Optional<JobInfo> jobInfo(String name);

  /** Returns a job's last 50 runs, newest first, or none if it has no record. It only reads. */
  List<JobRun> history(String name);

  /**
   * Lets a job's latest period run again, from its first attempt. Its history stays.
   *
   * @return false if the job has no record
   * @throws LockBusyException if a run is under way
   */
  boolean resetJob(String name);

  /**
   * Drops a retired job's record. Its periods stay taken for as long as their markers last.
   *
   * @return false if the job has no record
   * @throws LockBusyException if a run is under way
   */
  boolean forgetJob(String name);

  /**
   * Stands for leader among all who use this lock, and returns at once. The listener is told when
   * to start and stop its work.
   */
  Election elect(String name, ElectionListener listener);

  /** Stands for leader without a listener, for those who follow {@link Election#events}. */
  Election elect(String name);

  /**
   * Describes an election's leader, which its {@linkplain Builder#owner owner} identifies. It only
   * reads, so the caller need not be a candidate. A leader that has crashed shows for up to a ttl.
   */
  default Optional<LockInfo> leader(String name) {
    return holders(name).stream().findFirst();
  }

  /** Returns every grant that stands now, of any client, in order of name and token. */
  List<LockInfo> list();

  /** Like {@link #list()}, for the locks whose names start with the prefix. */
  List<LockInfo> list(String prefix);

  /**
   * Returns the grants of one exclusive or shared lock, in order of token, or none if it is free.
   * It only reads, and costs the same however many other locks there are. For a semaphore, use
   * {@link #list(String)}.
   */
  List<LockInfo> holders(String name);

  /**
   * Takes a lock away without making two holders: its lease can no longer be renewed, its timed
   * hold ends, and the call returns when the holder has released or its ttl has passed. On a store
   * that can list, it also ends the lock's markers of {@linkplain DistributedLock#oncePer periods}.
   *
   * @return false if the lock was free and had no such marker
   */
  boolean evict(String name) throws InterruptedException;

  /**
   * Like {@link #evict(String)}, but only if the grant with this token still stands. A holder that
   * has taken over from it since it was {@linkplain #list listed} is left alone.
   *
   * @return false if that grant has ended, and so nothing was evicted
   */
  boolean evict(String name, long token) throws InterruptedException;

  /**
   * Ends one grant and its timed hold, from any client, as {@link #evict(String)} would. The lock's
   * other holders and its periods are left alone.
   *
   * @return false if that grant had already ended
   */
  boolean revoke(String name, long token) throws InterruptedException;

  /** Reports the backend's settings that weaken a guarantee, each with its remedy. */
  List<Finding> inspect();

  /**
   * Returns the ttl in force: the one asked for, unless the store insists on more, or can forget
   * its locks and {@link Builder#maxTtl} is less.
   */
  Duration ttl();

  /**
   * Closes every election. Then it fails every waiting acquire, reports every open lease as lost
   * and releases it, and stops all threads. Timed holds stand. It waits up to 2 s for the store to
   * take the releases.
   */
  @Override
  void close();

  /** The settings of a connection. */
  interface Builder {
    /** Sets how long a lock outlives a crashed holder: 1 to 60 s, by default 10 s. */
    Builder ttl(Duration ttl);

    /** Like {@link #ttl}, but with no warning where {@link #maxTtl} lowers it. */
    Builder ttlUpTo(Duration ttl);

    /**
     * Sets how long a store that restarted without its data grants nothing, and so the longest ttl
     * on such a store: 10 to 60 s, by default 10 s or the URI's {@code max-ttl}. Every client of
     * the store must have the same value.
     */
    Builder maxTtl(Duration maxTtl);

    /**
     * Sets the label that listings show, by default {@code host:pid}. It gives no rights: two
     * leases of one owner exclude each other like any others.
     */
    Builder owner(String owner);

    /**
     * Keeps this client's locks and jobs apart from those of every other prefix. The store has the
     * name {@code billing} as {@code PREFIX/billing}, and a client without a prefix sees it so. The
     * two together may have 190 bytes.
     *
     * @param prefix up to 64 ASCII letters, digits and {@code . _ : -}; empty for none
     */
    Builder prefix(String prefix);

    /** Sets who hears of every call to acquire, for metrics and traces. */
    Builder listener(LockListener listener);

    /** Connects, and fails as {@link Locks#connect} does. */
    Locks build();
  }
}
