package dev.locksmith.recordlocks;

import static dev.locksmith.recordlocks.SimulatedRecords.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Finding;
import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.Sharing;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the simulation does not judge: formats, costs, limits and stores that misbehave. */
class RecordLocksTest {
  private static final String FORMAT_1 =
      """
      locksmith-lock 1
      token=1800000000000007 written=1800000000000009 name=9:two
      lines
      shared token=1800000000000005 claim=a granted=1800000000000001 lease=0 \
      hold=1800003600000000 revoked=false owner=6:h\u00f4te 1
      shared token=1800000000000007 claim=b granted=1800000000000002 lease=1800000010000000 \
      hold=0 revoked=true owner=1:x
      """;

  private final Random random = new Random(1);
  private SimulatedRecords records = new SimulatedRecords(random);
  private String owner = "owner";

  private BlockingStore open() throws StoreException {
    return RecordLocks.on(records, "the store")
        .open(
            new StoreSettings(Duration.ofSeconds(10), owner),
            new ClientHost(
                () -> records.now * 1000,
                (time, sent) -> Long.MAX_VALUE,
                random,
                Runnable::run,
                Duration.ofSeconds(1)));
  }

  private static Claim claim(String name) {
    return new SimulatedClaim(name, UUID.randomUUID().toString(), Sharing.EXCLUSIVE);
  }

  private static Claim reader(String name) {
    return new SimulatedClaim(name, UUID.randomUUID().toString(), Sharing.SHARED);
  }

  private static long take(BlockingStore store, Claim claim) throws StoreException {
    return ((Attempt.Granted) store.acquire(claim, false)).token();
  }

  private static Records.Value value(String text) {
    return new Records.Value(text.getBytes(UTF_8));
  }

  @Test
  void formatOneIsReadAndWrittenAsItWas() throws StoreException {
    Records.Key key = RecordLocks.keyOf("two\nlines");
    records.create(key, value(FORMAT_1));
    assertThat(open().grantsOf("two\nlines"))
        .extracting(LockInfo::owner)
        .containsExactly("h\u00f4te 1", "x");
    assertThat(LockRecordFormat.encode(LockRecordFormat.decode(value(FORMAT_1), "it")))
        .isEqualTo(value(FORMAT_1));
    assertThat(RecordLocks.summaryOf(key, value(FORMAT_1)).orElseThrow().holders().get(0).endsAt())
        .isEqualTo(Instant.ofEpochSecond(1_800_003_600));
    assertThat(RecordLocks.keyOf("abc").text())
        .isEqualTo("lock/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }

  @Test
  void aNewerOrDamagedRecordIsRefusedAndLeftAlone() throws StoreException {
    records.create(RecordLocks.keyOf("newer"), value("locksmith-lock 2\nanything"));
    records.create(RecordLocks.keyOf("cut"), value(FORMAT_1.substring(0, FORMAT_1.length() - 1)));
    BlockingStore store = open();
    int writes = records.writes;
    assertThatThrownBy(() -> take(store, claim("newer"))).hasMessageContaining("newer Locksmith");
    assertThatThrownBy(() -> take(store, claim("cut"))).hasMessageContaining("is not a lock");
    assertThat(records.writes).isEqualTo(writes);
  }

  @Test
  void theMostReadersWithTheLongestOwnersFitAndOneMoreWaits() throws StoreException {
    owner = "x".repeat(254);
    BlockingStore store = open();
    for (int i = 0; i < RecordedLock.MOST_GRANTS; i++) {
      Claim claim = reader(owner);
      assertThat(store.hold(claim, take(store, claim), Duration.ofDays(3650))).isTrue();
    }
    assertThat(store.acquire(reader(owner), false)).isEqualTo(Attempt.busy());
  }

  @Test
  void connectingAndACycleCostThreeReadsAndFourWrites() throws StoreException {
    take(open(), reader("job"));
    records.reads = 0;
    records.writes = 0;
    BlockingStore store = open();
    Claim claim = reader("job");
    take(store, claim);
    store.release(claim);
    store.close();
    assertThat(records.reads).isEqualTo(3);
    assertThat(records.writes).isEqualTo(4);
  }

  @Test
  void aWaiterBacksOffButItsLastTryAndItsOwnClientsReleaseAreRead() throws StoreException {
    BlockingStore store = open();
    Claim holder = claim("job");
    long token = take(store, holder);
    store.hold(holder, token, Duration.ofDays(1));
    Claim waiter = claim("job");
    records.reads = 0;
    for (int poll = 0; poll < 3600 * 5; poll++, records.now += SECOND / 5) {
      assertThat(store.acquire(waiter, true)).isEqualTo(Attempt.busy());
    }
    assertThat(records.reads).as("the reads of an hour").isBetween(700, 760);

    records.reads = 0;
    store.acquire(waiter, false);
    store.acquire(waiter, false);
    assertThat(records.reads).isEqualTo(2);
    store.revoke("job", token);
    assertThat(store.acquire(waiter, true)).isInstanceOf(Attempt.Granted.class);
  }

  @Test
  void processesThatEachUseOneNewNameKeepTheStoreSmall() throws StoreException {
    for (int run = 0; run < 1500; run++, records.now += 60 * SECOND) {
      BlockingStore store = open();
      Claim claim = claim("minute " + run);
      take(store, claim);
      store.release(claim);
    }
    assertThat(records.entries).hasSizeBetween(60, 400);
  }

  @Test
  void aProtectedRecordKeepsNoOtherFromBeingPruned() throws StoreException {
    records =
        new SimulatedRecords(random) {
          @Override
          public boolean delete(Entry seen) throws StoreException {
            if (seen.key().text().matches("lock/.0.*")) {
              throw StoreException.refusal("it has a snapshot", null);
            }
            return super.delete(seen);
          }
        };
    processesThatEachUseOneNewNameKeepTheStoreSmall();
  }

  @Test
  void aLeaseThatOnlyAStepOfTheClockHasEndedIsNotTakenOver() throws StoreException {
    StoreSettings settings = new StoreSettings(Duration.ofSeconds(60), owner);
    BlockingStore store = RecordLocks.on(records, "the store").open(settings);
    take(store, claim("job"));
    records.now += 7200 * SECOND;
    assertThat(store.acquire(claim("job"), false)).isInstanceOf(Attempt.Undecided.class);
  }

  @Test
  void aStoreThatIgnoresConditionsIsRefusedAndClosed() {
    records =
        new SimulatedRecords(random) {
          @Override
          boolean isCurrent(Entry seen) {
            return true;
          }
        };
    AtomicBoolean closed = new AtomicBoolean();
    RecordLocks locks = RecordLocks.on(records, "the store").closing(() -> closed.set(true));
    assertThatThrownBy(() -> locks.open(new StoreSettings(Duration.ofSeconds(10), owner)))
        .hasMessageContaining("condition was wrong");
    assertThat(closed).isTrue();

    records =
        new SimulatedRecords(random) {
          @Override
          public boolean create(Key key, Value value) throws StoreException {
            entries.remove(key.text());
            return super.create(key, value);
          }
        };
    assertThatThrownBy(this::open).hasMessageContaining("condition was wrong");
  }

  @Test
  void aStoreThatIgnoresADeletionsConditionIsNeverPruned() throws StoreException {
    records =
        new SimulatedRecords(random) {
          @Override
          public boolean delete(Entry seen) {
            return entries.remove(seen.key().text()) != null;
          }
        };
    BlockingStore store = open();
    for (int i = 0; i < 100; i++, records.now += 7200 * SECOND) {
      take(store, claim("name " + i));
    }
    assertThat(records.entries.keySet()).filteredOn(key -> key.startsWith("lock/")).hasSize(100);
    assertThat(store.inspect())
        .extracting(Finding::problem)
        .singleElement()
        .asString()
        .contains("never pruned");
  }

  /** Starts a reader, and returns when it has its answer or waits for something. */
  private static FutureTask<Long> startReader(BlockingStore store) {
    FutureTask<Long> token = new FutureTask<>(() -> take(store, reader("job")));
    Thread thread = new Thread(token);
    thread.start();
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(() -> token.isDone() || thread.getState() == Thread.State.WAITING);
    return token;
  }

  /** Makes the next request hang until the semaphore is released. */
  private Semaphore hangNextRequest() {
    Semaphore answer = new Semaphore(0);
    records.meanwhile =
        () -> {
          records.meanwhile = () -> {};
          answer.acquireUninterruptibly();
        };
    return answer;
  }

  @Test
  void readersThatGatherBehindOneShareAWrite() throws Exception {
    BlockingStore store = open();
    take(store, reader("job"));
    records.writes = 0;
    Semaphore answer = hangNextRequest();
    long start = System.nanoTime();
    List<FutureTask<Long>> readers = Stream.generate(() -> startReader(store)).limit(20).toList();
    answer.release();
    Set<Long> tokens = new HashSet<>();
    for (FutureTask<Long> reader : readers) {
      tokens.add(reader.get());
    }
    // Each second that a loaded machine adds begins another turn, which may meet a conflict.
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    assertThat((long) records.writes).isBetween(2L, 2 + 2 * seconds);
    assertThat(tokens).hasSize(20);
    assertThat(store.grantsOf("job")).extracting(LockInfo::token).containsAll(tokens);
  }

  @Test
  void aReaderWaitsForItsTurnButNotForOneThatHangs() throws Exception {
    BlockingStore store = open();
    take(store, reader("job"));
    Semaphore answer = hangNextRequest();
    long start = System.nanoTime();
    FutureTask<Long> hanging = startReader(store);
    long token = startReader(store).get();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    answer.release();
    assertThat(hanging.get()).isGreaterThan(token);
  }

  @Test
  void aDateHeaderGivesTheMiddleOfItsSecond() throws StoreException {
    assertThat(DateHeader.timeOf("Fri, 15 Jan 2027 08:00:00 GMT", "the store"))
        .isEqualTo(Instant.parse("2027-01-15T08:00:00.500Z"));
    assertThatThrownBy(() -> DateHeader.timeOf(null, "the store")).hasMessageContaining("Date");
  }
}
