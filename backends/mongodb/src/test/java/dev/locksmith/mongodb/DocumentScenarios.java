package dev.locksmith.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.IndexOptions;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.Updates;
import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.testkit.PlainClaim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** What is stored, and which collections are fit to store it. */
abstract class DocumentScenarios {
  private static final long YEAR_2100 = 4_102_444_800_000_000L;

  private final String name = "c" + UUID.randomUUID();
  private final TestMongo mongo;
  private final MongoCollection<Document> collection;
  private final MongoCollection<Document> counters;

  DocumentScenarios(TestMongo mongo) {
    this.mongo = mongo;
    collection = mongo.collection(name);
    counters = mongo.collection(name + "_tokens");
  }

  @Test
  void formatOneIsRespected() {
    collection.insertOne(stored("held", 1, 2100));
    // The name "job" has the counter 61.
    counters.insertOne(new Document("_id", 61).append("format", 1).append("token", YEAR_2100));
    try (Locks locks = connect()) {
      assertThat(locks.lock("held").tryAcquire()).isEmpty();
      assertThat(locks.list())
          .singleElement()
          .matches(lock -> lock.owner().equals("host:1") && lock.token() == 42);
      assertThat(use(locks, "job")).isEqualTo(YEAR_2100 + 1);
    }
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() {
    collection.insertOne(stored("idle", 2, 2001));
    counters.insertOne(new Document("_id", 61).append("format", 2));
    try (Locks locks = connect()) {
      for (String lock : List.of("idle", "job")) {
        assertThatThrownBy(() -> locks.lock(lock).tryAcquire())
            .isInstanceOf(LockUnavailableException.class)
            .hasMessageContainingAll("format 2", "upgrade");
      }
    }
    assertThat(collection.find(eq("idle")).first()).isEqualTo(stored("idle", 2, 2001));
    assertThat(counters.find().first()).containsOnlyKeys("_id", "format");
  }

  @Test
  void aStrangersDocumentIsNeitherBusyNorOverwritten() {
    Document stranger = Document.parse("{_id: 'job', lockedBy: 'other', expiryTime: 5}");
    collection.insertOne(stranger);
    try (Locks locks = connect()) {
      assertThatThrownBy(() -> locks.lock("job").tryAcquire())
          .hasMessageContaining("is no lock of");
      assertThat(locks.list()).isEmpty();
    }
    assertThat(collection.find().first()).isEqualTo(stranger);
  }

  @Test
  void onlyOurExpiredDocumentsArePruned() {
    collection.insertMany(List.of(stored("expired", 1, 2001), stored("held", 1, 2100)));
    new MongoLockClient(collection).lock("theirs", Duration.ZERO);
    try (Locks locks = connect()) {
      use(locks, "job");
    }
    assertThat(collection.distinct("_id", String.class).into(new ArrayList<>()))
        .containsExactlyInAnyOrder("held", "theirs");
  }

  @Test
  void tokensRiseEvenIfTheCountersAreLost() {
    try (Locks locks = connect()) {
      long before = use(locks, "job");
      counters.drop();
      assertThat(use(locks, "job")).isGreaterThan(before);
    }
  }

  @Test
  void aTokenCountsOnlyIfTheDocumentWasOursThroughout() throws Exception {
    LockCollection documents =
        new LockCollection(collection, new StoreSettings(Duration.ofSeconds(60), "slow"));
    Claim slow = new PlainClaim("job");
    LockDocument first = documents.take(slow);
    collection.updateOne(eq("job"), Updates.set("expiryTime", first.timeCreated()));
    try (Locks locks = connect();
        Lease rival = locks.lock("job").tryAcquire().orElseThrow()) {
      assertThat(documents.confirm(slow, first, 1, 0)).isFalse();
    }
    LockDocument second = documents.take(slow);
    assertThat(documents.confirm(slow, first, 1, 0)).isFalse();
    assertThat(documents.confirm(slow, second, 2, 0)).isTrue();
  }

  @Test
  void aLeaseThatOnlyAStepOfTheClockHasEndedIsNeitherTakenNorPruned() throws Exception {
    // The lease ended in 2001 by the server's clock, which a moment ago showed 2000.
    Document cutShort = stored("job", 1, 2001);
    cutShort.get("locksmith", Document.class).put("leaseEnds", cutShort.get("expiryTime"));
    collection.insertMany(List.of(cutShort, stored("released", 1, 2001)));
    LockCollection documents =
        new LockCollection(collection, new StoreSettings(Duration.ofSeconds(60), "rival"));
    documents.observeClock(Instant.parse("2000-12-31T23:59:00Z"), System.nanoTime());

    assertThat(documents.take(new PlainClaim("job")).owner()).isEqualTo("a-claim");
    documents.prune();
    assertThat(collection.distinct("_id", String.class).into(new ArrayList<>()))
        .containsExactly("job");
  }

  @Test
  void oneLockIsFoundAndEvictedWithoutReadingTheOthers() throws Exception {
    MongoDatabase database = mongo.admin.getDatabase(name);
    database
        .getCollection("locks")
        .insertMany(IntStream.range(0, 2100).mapToObj(i -> stored("other-" + i, 1, 2100)).toList());
    try (Locks locks = Locks.connect(TestMongo.uri(mongo.server.address()).replace("app", name))) {
      assertThat(locks.list("other-").stream().map(LockInfo::name).distinct()).hasSize(2100);
      database.runCommand(new Document("profile", 2));
      assertThat(locks.holders("other-77")).hasSize(1);
      assertThat(locks.list("other-123")).hasSize(11);
      assertThat(locks.evict("other-77")).isTrue();
    }
    int examined = 0;
    for (Document operation : database.getCollection("system.profile").find()) {
      examined += operation.getInteger("docsExamined", 0);
    }
    assertThat(examined).isBetween(12, 100);
  }

  @Test
  void aPrefixMayEndInAnyCharacter() {
    try (Locks locks = connect()) {
      List<String> prefixes = List.of("a\0", "b\ud7ff", "c\uffff", "d\udbff\udfff", "\udbff\udfff");
      prefixes.forEach(
          prefix -> assertThat(locks.lock(prefix + "\udbff\udfff").tryAcquire()).isPresent());
      prefixes.forEach(prefix -> assertThat(locks.list(prefix)).as(prefix).hasSize(1));
    }
  }

  @Test
  void aCollectionThatFoldsCaseIsRefused() {
    Collation folding =
        Collation.builder().locale("en").collationStrength(CollationStrength.SECONDARY).build();
    mongo
        .admin
        .getDatabase("app")
        .createCollection(name, new CreateCollectionOptions().collation(folding));
    assertThatThrownBy(this::connect).hasMessageContaining("has a collation");
  }

  @Test
  void aTtlIndexThatCouldDeleteAHeldLockIsRefused() {
    IndexOptions expiring = new IndexOptions().expireAfter(60L, TimeUnit.SECONDS);
    collection.createIndex(Indexes.ascending("expiryTime"), expiring);
    connect().close();
    collection.createIndex(Indexes.ascending("timeCreated"), expiring);
    assertThatThrownBy(this::connect)
        .hasMessageContainingAll("drop the index timeCreated_1", "evictable=true");
    try (Locks locks = Locks.connect(mongo.uriFor(name) + "&evictable=true")) {
      assertThat(locks.inspect())
          .extracting(Finding::severity)
          .containsExactly(Finding.Severity.UNSAFE);
    }
  }

  @Test
  void anApplicationsClientWorksWhateverItsDefaultsAndStaysOpen() {
    try (MongoClient own = MongoClients.create(TestMongo.uri(mongo.server.address()) + "&w=0");
        Locks rival = connect()) {
      try (Locks locks = MongoLocks.builder(own, "app", name).owner("$owner").build()) {
        assertThat(locks.lock("$job").tryAcquire()).isPresent();
        assertThat(rival.lock("$job").tryAcquire()).isEmpty();
        assertThat(rival.list()).singleElement().matches(lock -> lock.owner().equals("$owner"));
      }
      assertThat(own.getDatabase("app").getCollection(name).countDocuments()).isZero();
    }
  }

  private Locks connect() {
    return Locks.connect(mongo.uriFor(name));
  }

  private static long use(Locks locks, String lock) {
    try (Lease lease = locks.lock(lock).tryAcquire().orElseThrow()) {
      return lease.token();
    }
  }

  private static Document stored(String lock, int format, int untilYear) {
    return Document.parse(
        """
        {_id: '%1$s', owner: 'a-claim', timeCreated: {$date: '2000-01-01T00:00:00Z'},
         expiryTime: {$date: '%3$d-01-01T00:00:00Z'},
         locksmith: {format: %2$d, label: 'host:1', token: {$numberLong: '42'}, revoked: false,
           leaseEnds: {$date: '1970-01-01T00:00:00Z'}, holdEnds: {$date: '%3$d-01-01T00:00:00Z'}}}"""
            .formatted(lock, format, untilYear));
  }
}
