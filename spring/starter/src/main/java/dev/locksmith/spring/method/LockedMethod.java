package dev.locksmith.spring.method;

import dev.locksmith.DistributedLock;
import dev.locksmith.Job;
import dev.locksmith.Lease;
import dev.locksmith.LockBusyException;
import dev.locksmith.LockException;
import dev.locksmith.Locks;
import dev.locksmith.spring.Locked;
import dev.locksmith.spring.Locked.WhenBusy;
import dev.locksmith.spring.timetable.Firing;
import dev.locksmith.spring.timetable.Timetable;
import dev.locksmith.support.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;

/** What one {@link Locked} asks for. Making it refuses whatever could run unguarded. */
public final class LockedMethod {
  private static final int MOST_RETRIES = 100;
  private static final int MOST_PERMITS = 1_000;

  public final Method method;
  public final NameTemplates name;
  public final LockMode mode;
  public final Duration holdAtLeast;
  public final @Nullable ReactiveShape reactive;
  private final boolean returnsStage;
  private final WhenBusy whenBusy;
  private final @Nullable Duration waitFor;
  private final @Nullable Duration holdAtMost;
  private final int retries;
  private final @Nullable Duration retryDelay;
  private final Class<?> valueType;

  public LockedMethod(Method method, Locked locked, ConfigurableBeanFactory beans) {
    this.method = method;
    mode = new LockMode(locked.shared(), locked.permits());
    Assert.isTrue(
        mode.permits() >= 0 && mode.permits() <= MOST_PERMITS, "permits must be 1 to 1,000");
    Assert.isTrue(!mode.shared() || mode.permits() == 0, "give either shared or permits");
    name = names(method, locked, mode, beans);
    reactive = ReactiveShape.of(method);
    whenBusy = locked.whenBusy();
    waitFor = duration(locked.waitFor(), beans);
    holdAtMost = duration(locked.holdAtMost(), beans);
    holdAtLeast = Objects.requireNonNullElse(duration(locked.holdAtLeast(), beans), Duration.ZERO);
    retries = locked.retries();
    retryDelay = duration(locked.retryDelay(), beans);
    Class<?> type = method.getReturnType();
    returnsStage = type == CompletableFuture.class || type == CompletionStage.class;
    valueType =
        returnsStage ? ResolvableType.forMethodReturnType(method).getGeneric().toClass() : type;

    Assert.isTrue(
        (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0,
        "Spring cannot intercept a private, static or final method");
    Assert.isTrue(
        reactive != null || !KotlinDetector.isSuspendingFunction(method),
        "a suspend function needs kotlinx-coroutines-reactor and kotlin-reflect, and must return"
            + " a value or a Flow");
    Assert.isTrue(
        returnsStage || reactive != null || !endsLater(type),
        "its work would go on after the lock is released; return a value, a CompletableFuture,"
            + " a Mono or a Flux");
    Assert.isTrue(
        reactive == null || !Timetable.repeats(method),
        "Spring subscribes to a scheduled reactive method outside any firing; make it a plain"
            + " method that waits for the result");
    Assert.isTrue(
        !skips()
            || (reactive == null
                ? List.of(void.class, Void.class, Optional.class).contains(valueType)
                : reactive.mayBeEmpty()),
        "a skipped call has no value to give; return void, an Optional, a future of either, or a"
            + " reactive type that can be empty");
    Assert.isTrue(
        holdAtMost == null || (!holdAtMost.isZero() && holdAtMost.compareTo(holdAtLeast) >= 0),
        "holdAtMost must be positive, and no less than holdAtLeast");
    Assert.isTrue(retries >= 0 && retries <= MOST_RETRIES, "retries must be 0 to " + MOST_RETRIES);
    Assert.isTrue(
        (retries == 0 && retryDelay == null) || Timetable.repeats(method),
        "only a firing can be retried; add @Scheduled with a cron, a fixed rate or a fixed delay");
  }

  private static NameTemplates names(
      Method method, Locked locked, LockMode mode, ConfigurableBeanFactory beans) {
    boolean several = locked.names().length > 0;
    Assert.isTrue(!several || locked.value().isEmpty(), "give either value or names");
    List<String> texts = several ? List.of(locked.names()) : List.of(locked.value());
    String onlyOne = null;
    if (!mode.isExclusive()) {
      onlyOne = mode.shared() ? "a shared lock" : "a semaphore";
    } else if (Timetable.repeats(method)) {
      onlyOne = "a scheduled method's lock";
    }
    return new NameTemplates(
        texts.stream().map(text -> resolve(text, beans)).toList(), onlyOne, method, beans);
  }

  static boolean endsLater(Class<?> type) {
    return Stream.of(Future.class, CompletionStage.class, Flow.Publisher.class, Callable.class)
            .anyMatch(later -> later.isAssignableFrom(type))
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
  }

  static String resolve(String text, ConfigurableBeanFactory beans) {
    String resolved = Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
    Assert.isTrue(!resolved.contains("${"), "a property in " + text + " is not set");
    return resolved;
  }

  private static @Nullable Duration duration(String text, ConfigurableBeanFactory beans) {
    if (text.isEmpty()) {
      return null;
    }
    Duration time = DurationStyle.detectAndParse(resolve(text, beans).strip(), ChronoUnit.SECONDS);
    Assert.isTrue(!time.isNegative(), text + " is negative");
    return time;
  }

  public LockRequest request(@Nullable Object bean, @Nullable Object... arguments) {
    return new LockRequest(name.fill(bean, arguments), mode);
  }

  /** Returns the request of a method that has one name. */
  public LockRequest requestFor(String lockName) {
    return new LockRequest(List.of(lockName), mode);
  }

  public DistributedLock withHolds(DistributedLock plain) {
    DistributedLock lock = plain.holdAtLeast(holdAtLeast);
    return holdAtMost == null ? lock : lock.holdAtMost(holdAtMost);
  }

  /** Returns the job for one firing. No wait outlasts the gap, since the next firing takes over. */
  public Job job(Locks locks, String jobName, String lockName, Firing firing) {
    Job job =
        locks
            .job(jobName, firing)
            .zone(firing.zone())
            .under(withHolds(requestFor(lockName).lockIn(locks)))
            .retries(retries);
    if (retryDelay != null) {
      job = job.retryDelay(retryDelay);
    }
    Duration gap = firing.period().length();
    if (waitFor != null) {
      return job.waitingUpTo(Collections.min(List.of(waitFor, gap)));
    }
    return whenBusy == WhenBusy.WAIT ? job.waitingForOthersUpTo(gap) : job;
  }

  public boolean waitsForEarlierRuns() {
    return waitFor != null && !waitFor.isZero();
  }

  /** Says whether a firing that finds its lock taken is an error, as a call would be. */
  public boolean throwsWhenMissed() {
    return whenBusy == WhenBusy.THROW || (whenBusy == WhenBusy.WAIT && waitFor != null);
  }

  public Optional<Lease> acquire(DistributedLock plain) throws InterruptedException {
    DistributedLock lock = withHolds(plain);
    if (waitFor == null && whenBusy == WhenBusy.WAIT) {
      return Optional.of(lock.acquire());
    }
    return lock.tryAcquire(waitFor == null ? Duration.ZERO : waitFor);
  }

  public long longestWaitNanos() {
    if (waitFor == null) {
      return whenBusy == WhenBusy.WAIT ? Long.MAX_VALUE : 0;
    }
    return TimeUnit.NANOSECONDS.convert(waitFor);
  }

  public boolean skips() {
    return whenBusy == WhenBusy.SKIP;
  }

  public static LockBusyException taken(LockRequest request) {
    return new LockBusyException("lock " + Text.quoted(request.name()) + " is taken");
  }

  /** Gives the result of a call that found its lock taken. */
  public @Nullable Object busy(LockRequest request) {
    if (!skips()) {
      return failed(taken(request));
    }
    Object nothing = valueType == Optional.class ? Optional.empty() : null;
    return returnsStage ? CompletableFuture.completedFuture(nothing) : nothing;
  }

  /** Throws the failure, or gives it as a future where the caller expects one. */
  @SuppressWarnings("FutureReturnValueIgnored") // The locked method returns it.
  public Object failed(LockException failure) {
    if (returnsStage) {
      return CompletableFuture.failedFuture(failure);
    }
    throw failure;
  }
}
