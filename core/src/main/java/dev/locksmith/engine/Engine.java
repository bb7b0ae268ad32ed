package dev.locksmith.engine;

import dev.locksmith.DistributedLock;
import dev.locksmith.Election;
import dev.locksmith.ElectionListener;
import dev.locksmith.Finding;
import dev.locksmith.Job;
import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockListener;
import dev.locksmith.LockListener.Use;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.engine.acquire.Acquirer;
import dev.locksmith.engine.acquire.Terms;
import dev.locksmith.engine.election.Elections;
import dev.locksmith.engine.inspect.Inspector;
import dev.locksmith.engine.job.JobClient;
import dev.locksmith.engine.job.JobDirectory;
import dev.locksmith.engine.job.JobUpkeep;
import dev.locksmith.engine.lease.OpenClaims;
import dev.locksmith.engine.steps.NamePrefix;
import dev.locksmith.engine.steps.StepLayers;
import dev.locksmith.engine.time.Timeline;
import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.Sharing;
import dev.locksmith.spi.Store;
import dev.locksmith.support.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One client of a store. It puts the engine's parts together, and checks what callers name. */
final class Engine implements Locks {
  private static final int MOST_PERMITS = 1_000;
  private static final int MOST_NAMES = 1_000;

  private final AsyncStore store;
  private final Timeline time;
  private final OpenClaims claims;
  private final NamePrefix prefix;
  private final EngineClient client;
  private final Inspector inspector;
  private final Elections elections;

  Engine(Store opened, Timeline time, String owner) {
    this(opened, time, owner, NamePrefix.NONE, null);
  }

  Engine(
      Store opened,
      Timeline time,
      String owner,
      NamePrefix prefix,
      @Nullable LockListener listener) {
    this.time = time;
    this.prefix = prefix;
    store = StepLayers.of(opened, time);
    claims = new OpenClaims(store, time);
    Acquirer acquirer = new Acquirer(store, time, claims, prefix);
    JobClient jobs = new JobClient(store, time, claims, acquirer, owner);
    client = new EngineClient(jobs, new JavaLock.Holders(), prefix, listener);
    inspector = new Inspector(store, time, claims, prefix);
    elections = new Elections(time, claims, store.ttl());
  }

  @Override
  public DistributedLock lock(String name) {
    return named(name, Sharing.EXCLUSIVE, Use.EXCLUSIVE);
  }

  @Override
  public DistributedLock sharedLock(String name) {
    if (!store.modes().contains(LockInfo.Mode.SHARED)) {
      throw new UnsupportedOperationException(
          "this backend has no shared locks; the lock server, memory, files, Redis and PostgreSQL do");
    }
    return named(name, Sharing.SHARED, Use.SHARED);
  }

  @Override
  public DistributedLock semaphore(String name, int permits) {
    if (permits < 1 || permits > MOST_PERMITS) {
      throw new IllegalArgumentException("a semaphore has 1 to 1,000 permits");
    }
    return named(name, Sharing.permits(permits), Use.PERMIT);
  }

  @Override
  public DistributedLock lockAll(Collection<String> names) {
    // Everyone takes them in this one order, so nobody waits in a circle.
    List<String> ordered = names.stream().map(prefix::forTaking).distinct().sorted().toList();
    if (ordered.isEmpty() || ordered.size() > MOST_NAMES) {
      throw new IllegalArgumentException("lockAll takes 1 to 1,000 names");
    }
    String name =
        prefix.before(ordered.stream().map(prefix::shown).collect(Collectors.joining(", ")));
    return new EngineLock(client, ordered, Terms.plain(name, Sharing.EXCLUSIVE), Use.SET, null);
  }

  private DistributedLock named(String name, Sharing sharing, Use use) {
    String whole = prefix.forTaking(name);
    return new EngineLock(client, List.of(whole), Terms.plain(whole, sharing), use, null);
  }

  @Override
  public Job job(String name, Schedule schedule) {
    return job(name, schedule, time.wallClock(ZoneId.systemDefault()));
  }

  /** Takes this host's clock and zone. */
  Job job(String name, Schedule schedule, Clock clock) {
    String whole = prefix.forTaking(name);
    return new EngineJob(client, whole, schedule, clock, Terms.plain(whole, Sharing.EXCLUSIVE));
  }

  @Override
  public List<JobInfo> jobs() {
    return inspector.call(new JobDirectory(store, time, prefix)::list);
  }

  @Override
  public Optional<JobInfo> jobInfo(String name) {
    return inspector.call(() -> new JobDirectory(store, time, prefix).info(jobName(name)));
  }

  @Override
  public List<JobRun> history(String name) {
    return inspector.call(() -> new JobDirectory(store, time, prefix).history(jobName(name)));
  }

  @Override
  public boolean resetJob(String name) {
    return inspector.call(new JobUpkeep(store, time, jobName(name))::reset);
  }

  @Override
  public boolean forgetJob(String name) {
    return inspector.call(new JobUpkeep(store, time, jobName(name))::forget);
  }

  private String jobName(String name) {
    return prefix.forLooking(Text.checked("a job's name", name));
  }

  @Override
  public Election elect(String name, ElectionListener listener) {
    return elections.stand(named(name, Sharing.EXCLUSIVE, Use.ELECTION), listener);
  }

  @Override
  public Election elect(String name) {
    return elect(
        name,
        new ElectionListener() {
          @Override
          public void acquired(Lease lease) {}

          @Override
          public void lost() {}
        });
  }

  @Override
  public List<LockInfo> list() {
    return list("");
  }

  @Override
  public List<LockInfo> list(String start) {
    return inspector.list(start);
  }

  @Override
  public List<LockInfo> holders(String name) {
    return inspector.holders(name);
  }

  @Override
  public List<Finding> inspect() {
    return inspector.findings();
  }

  @Override
  public boolean evict(String name) throws InterruptedException {
    return inspector.evict(name, OptionalLong.empty());
  }

  @Override
  public boolean evict(String name, long token) throws InterruptedException {
    return inspector.evict(name, OptionalLong.of(token));
  }

  @Override
  public boolean revoke(String name, long token) throws InterruptedException {
    return inspector.revoke(name, token);
  }

  /** Evicts without blocking, as a simulation must. */
  CompletableFuture<Boolean> startEviction(String name) {
    return inspector.startEviction(name, OptionalLong.empty());
  }

  @Override
  public Duration ttl() {
    return store.ttl();
  }

  @Override
  public void close() {
    // Leaders stop their work while their leases still stand.
    elections.withdraw();
    if (!claims.isClosed() && elections.isOnListenersThread()) {
      // A listener cannot wait for itself to stop.
      time.callBack(this::close);
      return;
    }
    elections.close();
    claims.close();
    inspector.close();
  }
}
