package dev.locksmith.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.testkit.Scenario.Need;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** A connection that ends in the middle of a reply: its start must never pass for the whole. */
final class CutReplyScenarios extends Stage {
  private static final int CUTS = Math.max(2, Integer.getInteger("contract.cuts", 3));

  /** An HTTP client may take a status line alone for a reply with no headers and no body. */
  private static final long FIRST_CUT = "HTTP/1.1 200 OK\r\n".length();

  private static final Records.Value VALUE = new Records.Value("one\ntwo\n".getBytes(UTF_8));

  private interface Question {
    Object ask() throws StoreException;
  }

  private List<Relay> relays = List.of();
  private int namesUsed;

  @Scenario(needs = Need.RELAY)
  void aHeldLockIsNeverReadAsFree() throws Exception {
    List<Long> token = List.of(take(client(LONG_TTL)).token());
    BlockingStore store = openThroughRelays();
    assertNoCutChanges(token, () -> store.grantsOf(name).stream().map(LockInfo::token).toList());
  }

  @Scenario(needs = {Need.RELAY, Need.RECORDS})
  void aRecordIsReadWholeOrNotAtAll() throws Exception {
    Records records = openThroughRelays().records();
    Records.Key key = new Records.Key(name);
    records.create(key, VALUE);
    assertNoCutChanges(
        Optional.of(VALUE),
        () -> Optional.ofNullable(records.read(key).entry()).map(Records.Entry::value));
    assertNoCutChanges(
        List.of(VALUE),
        () -> RecordScenarios.listed(records, name).stream().map(Records.Entry::value).toList());
  }

  @Scenario(needs = Need.RELAY)
  void aGrantIsNeverCalledBusyNorARenewalLost() throws Exception {
    BlockingStore store = openThroughRelays();
    Claim claim = new PlainClaim(name);
    long token = StepScenarios.grant(store, claim);
    assertNoCutChanges(true, () -> store.renew(claim, token));
    assertNoCutChanges(
        false, () -> store.acquire(new PlainClaim(newName()), false) instanceof Attempt.Busy);
  }

  @Scenario(needs = {Need.RELAY, Need.RECORDS})
  void aWriteIsNeverCalledAConflict() throws Exception {
    Records records = openThroughRelays().records();
    assertNoCutChanges(true, () -> records.create(new Records.Key(newName()), VALUE));
  }

  private String newName() {
    return name + "-" + ++namesUsed;
  }

  private BlockingStore openThroughRelays() throws StoreException {
    relays = relays();
    BlockingStore store = Stores.open(uriThrough(relays), new StoreSettings(LONG_TTL, OWNER));
    afterwards(store::close);
    return store;
  }

  private void assertNoCutChanges(Object truth, Question question) throws InterruptedException {
    awaitAnswer(truth, question);
    long before = replyBytes();
    awaitAnswer(truth, question);
    long size = replyBytes() - before;
    for (long kept : cutsWithin(size)) {
      for (Relay relay : relays) {
        relay.cutOnceAfter(kept);
      }
      isAnswered(truth, question, "cut after %d of %d bytes".formatted(kept, size));
      relays.forEach(Relay::restore);
      awaitAnswer(truth, question);
    }
  }

  /** They are evenly spaced, and the last is before the last byte. */
  private static long[] cutsWithin(long size) {
    long last = Math.max(0, size - 1);
    long first = Math.min(FIRST_CUT, last / 4);
    return LongStream.range(0, CUTS)
        .map(cut -> first + (last - first) * cut / (CUTS - 1))
        .distinct()
        .toArray();
  }

  private long replyBytes() {
    return relays.stream().mapToLong(Relay::replyBytes).sum();
  }

  private static void awaitAnswer(Object truth, Question question) throws InterruptedException {
    awaitThat("the store answers", EVENTUALLY, () -> isAnswered(truth, question, "not cut"));
  }

  /** Allows the truth and an outage, and nothing else. */
  private static boolean isAnswered(Object truth, Question question, String reply) {
    try {
      assertThat(question.ask()).as("the answer, with its reply %s", reply).isEqualTo(truth);
      return true;
    } catch (StoreException e) {
      assertThat(e.isRefusal()).as("a refusal, with its reply %s: %s", reply, e).isFalse();
      return false;
    }
  }
}
