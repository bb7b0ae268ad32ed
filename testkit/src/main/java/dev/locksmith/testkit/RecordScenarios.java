package dev.locksmith.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.Records.Value;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The rules of {@link Records}. */
final class RecordScenarios extends Stage {
  private final Records.Key key = new Records.Key(name);

  @Scenario
  void aBackendKeepsRecordsOrRefusesThem() throws Exception {
    BlockingStore store = open(backend.uri());
    if (backend.has(Backend.Trait.NO_RECORDS)) {
      assertThatThrownBy(store::records)
          .isInstanceOfSatisfying(StoreException.class, e -> assertThat(e.isRefusal()).isTrue());
    } else {
      assertThat(store.records().read(key).entry()).isNull();
    }
  }

  @Scenario(needs = Need.RECORDS)
  void aWriteNeedsTheLatestVersionOnAnyConnection() throws Exception {
    Records a = records();
    Records b = records();
    assertThat(a.create(key, value("one"))).isTrue();
    assertThat(b.create(key, value("other"))).isFalse();
    Records.Entry first = entry(b, key);
    assertThat(first.key()).isEqualTo(key);
    assertThat(first.value()).isEqualTo(value("one"));

    assertThat(a.replace(first, value("two"))).isTrue();
    assertThat(b.replace(first, value("other"))).isFalse();
    assertThat(b.delete(first)).isFalse();
    Records.Entry second = entry(b, key);
    assertThat(second.value()).isEqualTo(value("two"));

    assertThat(a.delete(second)).isTrue();
    assertThat(b.delete(second)).isFalse();
    assertThat(b.replace(second, value("other"))).isFalse();
    assertThat(b.read(key).entry()).isNull();
  }

  @Scenario(needs = Need.RECORDS)
  void aVersionDoesNotComeBackAfterADeletion() throws Exception {
    Records a = records();
    a.create(key, value("old"));
    Records.Entry old = entry(a, key);
    a.delete(old);
    assertThat(a.create(key, value("new"))).isTrue();
    assertThat(a.replace(old, value("late"))).isFalse();
    assertThat(a.delete(old)).isFalse();
    assertThat(entry(a, key).value()).isEqualTo(value("new"));
  }

  @Scenario(needs = Need.RECORDS)
  void aValueIsAnyBytesUpToTheLimit() throws Exception {
    Records a = records();
    byte[] largest = new byte[Value.MOST_BYTES];
    new Random(1).nextBytes(largest);
    a.create(key, value("first"));
    for (Value value : List.of(new Value(largest), value(""), value("\r\nEND\r\n\0 "))) {
      assertThat(a.replace(entry(a, key), value)).isTrue();
      assertThat(entry(a, key).value()).isEqualTo(value);
      assertThat(listed(a, name)).containsExactly(entry(a, key));
    }
  }

  @Scenario(needs = Need.RECORDS)
  void keysAndPrefixesAreComparedByteForByte() throws Exception {
    Records a = records();
    String longest = "x".repeat(Records.Key.MOST_BYTES - name.length());
    List<String> ends =
        List.of(
            "",
            " ",
            "/",
            "/a",
            "/A",
            "/a%",
            "/a_b",
            "/a*",
            "/a[b]",
            "/a\\",
            "/ab",
            "/a/../b",
            "/\0",
            "/\u00e9",
            "/e\u0301",
            "/\uffff",
            "/\ud83d\ude00",
            "0",
            "{a}\n$b",
            longest);
    for (String end : ends) {
      assertThat(a.create(new Records.Key(name + end), value(end))).as("creating %s", end).isTrue();
    }
    for (String end : ends) {
      assertThat(entry(a, new Records.Key(name + end)).value()).isEqualTo(value(end));
    }
    for (String prefix : List.of("", "/", "/a", "/a%", "/a_", "/a*", "/a[", "/\u00e9", longest)) {
      assertThat(listed(a, name + prefix))
          .as("the prefix %s", prefix)
          .extracting(entry -> entry.key().text().substring(name.length()))
          .containsExactlyInAnyOrderElementsOf(
              ends.stream().filter(end -> end.startsWith(prefix)).toList());
    }
  }

  @Scenario(needs = Need.RECORDS)
  void aRecordAndALockOfOneNameAreStrangers() throws Exception {
    Records records = records();
    Locks locks = client(LONG_TTL);
    records.create(key, value("kept"));
    assertThat(locks.holders(name)).isEmpty();
    take(locks.lock(name).holdAtLeast(HOUR)).close();
    assertThat(listed(records, name)).hasSize(1);
    assertThat(locks.evict(name)).isTrue();
    assertThat(locks.evict(name)).isFalse();
    assertThat(entry(records, key).value()).isEqualTo(value("kept"));
  }

  /** The store runs on this host, so it has this clock. */
  @Scenario(needs = Need.RECORDS)
  void aReadTellsTheStoresTimeWithinItsError() throws Exception {
    Records a = records();
    for (int i = 0; i < 2; i++) {
      Instant before = Instant.now();
      Instant read = a.read(key).now();
      Duration error = a.clockError();
      assertThat(read).isBetween(before.minus(error), Instant.now().plus(error));
      a.create(key, value("so that the second read finds one"));
    }
    assertThat(a.clockError()).isPositive().isLessThanOrEqualTo(Duration.ofSeconds(5));
  }

  @Scenario(needs = Need.RECORDS, pace = Pace.BUSY)
  void ofRacingWritersExactlyOneWins() throws Exception {
    int writers = 4;
    int increments = 15;
    CyclicBarrier start = new CyclicBarrier(writers);
    List<Boolean> created =
        together(
            writers,
            () -> {
              Records records = records();
              start.await();
              boolean first = records.create(key, value("0"));
              for (int done = 0; done < increments; ) {
                Records.Entry seen = entry(records, key);
                int count = Integer.parseInt(new String(seen.value().bytes(), UTF_8));
                done += records.replace(seen, value(String.valueOf(count + 1))) ? 1 : 0;
              }
              return first;
            });
    assertThat(Collections.frequency(created, true)).isOne();
    assertThat(entry(records(), key).value())
        .isEqualTo(value(String.valueOf(writers * increments)));
  }

  @Scenario(needs = Need.RECORDS, pace = Pace.BUSY)
  void pagesMissNoRecordThatStandsThroughout() throws Exception {
    Records a = records();
    int count = Records.MOST_PER_PAGE + 20;
    AtomicInteger made = new AtomicInteger();
    together(
        4,
        () -> {
          for (int i; (i = made.getAndIncrement()) < count; ) {
            a.create(new Records.Key(name + "/" + i), value("" + i));
          }
          return true;
        });
    List<Records.Entry> seen = new ArrayList<>();
    String cursor = null;
    do {
      Page<Records.Entry> page = a.list(name + "/", cursor);
      assertThat(page.items()).hasSizeLessThanOrEqualTo(Records.MOST_PER_PAGE);
      seen.addAll(page.items());
      // A cursor that counts records would now skip some.
      for (Records.Entry entry : page.items().subList(0, Math.min(5, page.items().size()))) {
        a.delete(entry);
      }
      cursor = page.next();
    } while (cursor != null);
    assertThat(seen.stream().map(Records.Entry::key).distinct()).hasSize(count);
  }

  /** A driver that resends would meet its own write, and could report that as a conflict. */
  @Scenario(needs = {Need.RECORDS, Need.RELAY})
  void aWriteWhoseReplyIsLostIsNeverCalledAConflict() throws Exception {
    List<Relay> relays = relays();
    Faults faults = Faults.onAll(relays);
    Records a = open(uriThrough(relays)).records();
    a.create(key, value("first"));
    Records.Entry first = entry(a, key);
    faults.dropReplies();
    Background<Boolean> write =
        inBackground(
            () -> {
              try {
                return a.replace(first, value("second"));
              } catch (StoreException e) {
                return !e.isRefusal();
              }
            });
    sleep(MOMENT);
    faults.restore();
    assertThat(within(EVENTUALLY, write.result())).as("done, or an outage").isTrue();
  }

  @Scenario(
      needs = {Need.RECORDS, Need.RESTART},
      pace = Pace.ALONE)
  void aRestartKeepsARecordOrAtLeastForgetsItsVersion() throws Exception {
    Records a = records();
    a.create(key, value("before"));
    Records.Entry before = entry(a, key);
    Objects.requireNonNull(backend.restart).run();
    takeWithin(EVENTUALLY, clientOnceReachable()).close();
    Records b = records();
    if (b.create(key, value("after"))) {
      assertThat(backend.has(Backend.Trait.FORGETS_ON_RESTART)).as("it may forget").isTrue();
      assertThat(b.replace(before, value("late"))).isFalse();
    } else {
      assertThat(entry(b, key).value()).isEqualTo(before.value());
      assertThat(b.replace(before, value("after"))).isTrue();
    }
  }

  private Locks clientOnceReachable() {
    long start = System.nanoTime();
    while (true) {
      try {
        return client(LONG_TTL);
      } catch (LockUnavailableException e) {
        assertThat(since(start)).as(e.getMessage()).isLessThan(EVENTUALLY);
      }
    }
  }

  private Records records() throws StoreException {
    return open(backend.uri()).records();
  }

  private BlockingStore open(String uri) throws StoreException {
    BlockingStore store = Stores.open(uri, new StoreSettings(LONG_TTL, OWNER));
    afterwards(store::close);
    return store;
  }

  private static Value value(String text) {
    return new Value(text.getBytes(UTF_8));
  }

  private static Records.Entry entry(Records records, Records.Key key) throws StoreException {
    return Objects.requireNonNull(records.read(key).entry(), "the record is missing");
  }

  static List<Records.Entry> listed(Records records, String prefix) throws StoreException {
    List<Records.Entry> all = new ArrayList<>();
    @Nullable String cursor = null;
    do {
      Page<Records.Entry> page = records.list(prefix, cursor);
      all.addAll(page.items());
      cursor = page.next();
    } while (cursor != null);
    return all.stream().distinct().toList();
  }
}
