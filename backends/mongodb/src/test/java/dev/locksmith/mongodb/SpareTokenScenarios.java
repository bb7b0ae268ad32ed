package dev.locksmith.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** Names that are taken again and again, whose documents stay and keep spare tokens. */
abstract class SpareTokenScenarios {
  private static final long YEAR_2100 = 4_102_444_800_000_000L;

  private final String name = "c" + UUID.randomUUID();
  private final TestMongo mongo;
  private final MongoCollection<Document> collection;

  SpareTokenScenarios(TestMongo mongo) {
    this.mongo = mongo;
    collection = mongo.collection(name);
  }

  @Test
  void aCycleWithASpareTokenIsTwoCommands() {
    AtomicInteger commands = new AtomicInteger();
    MongoClientSettings counting =
        MongoClientSettings.builder()
            .applyConnectionString(new ConnectionString(TestMongo.uri(mongo.server.address())))
            .addCommandListener(
                new CommandListener() {
                  @Override
                  public void commandStarted(CommandStartedEvent event) {
                    commands.incrementAndGet();
                  }
                })
            .build();
    try (MongoClient client = MongoClients.create(counting);
        Locks locks = MongoLocks.builder(client, "app", name).ttl(Duration.ofMinutes(1)).build()) {
      List<Integer> costs = new ArrayList<>();
      List<Long> tokens = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        commands.set(0);
        tokens.add(use(locks));
        costs.add(commands.get());
      }
      assertThat(costs.subList(1, costs.size())).contains(2).isSubsetOf(2, 4);
      assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }
  }

  @Test
  void aDrawFromTheCounterComesAfterEverySpare() throws Exception {
    // A counter that is ahead of the clock shows what the clock floor would hide.
    MongoCollection<Document> counters = mongo.collection(name + "_tokens");
    counters.insertOne(new Document("_id", 61).append("format", 1).append("token", YEAR_2100));
    TokenCounters tokens = new TokenCounters(counters);
    assertThat(tokens.next("job", 100)).isEqualTo(YEAR_2100 + 1);
    assertThat(tokens.next("job", 0)).isEqualTo(YEAR_2100 + 102);
  }

  @Test
  void sparesAreUsedUpAndThenTheDocumentGoes() {
    try (Locks locks = Locks.connect(mongo.uriFor(name))) {
      // The first release prunes.
      locks.lock("other").tryAcquire().orElseThrow().close();
      collection.insertOne(released(YEAR_2100, YEAR_2100 + 2));
      assertThat(use(locks)).isEqualTo(YEAR_2100 + 1);
      assertThat(use(locks)).isEqualTo(YEAR_2100 + 2);
      assertThat(collection.countDocuments(eq("job"))).isZero();
    }
  }

  @Test
  void aDocumentWithNoSpareLeftOrFromABackupGivesNoToken() {
    long hourAgo = (System.currentTimeMillis() - 3_600_000) * 1000;
    for (Document stored :
        List.of(released(YEAR_2100, YEAR_2100), released(hourAgo, hourAgo + 100))) {
      collection.insertOne(stored);
      try (Locks locks = Locks.connect(mongo.uriFor(name))) {
        assertThat(use(locks)).isStrictlyBetween(hourAgo + 100, YEAR_2100);
      }
    }
  }

  @Test
  void mongoLockTakesADocumentThatWasKept() {
    collection.insertOne(released(YEAR_2100, YEAR_2100 + 2));
    assertThat(new MongoLockClient(collection).lock("job", Duration.ofHours(1))).isTrue();
  }

  private static long use(Locks locks) {
    try (Lease lease = locks.lock("job").tryAcquire().orElseThrow()) {
      return lease.token();
    }
  }

  private static Document released(long token, long lastSpare) {
    return Document.parse(
        """
        {_id: 'job', owner: 'a-claim', timeCreated: {$date: '2000-01-01T00:00:00Z'},
         expiryTime: {$date: '1970-01-01T00:00:00Z'},
         locksmith: {format: 1, label: 'host:1', token: {$numberLong: '%d'},
           lastSpare: {$numberLong: '%d'}, revoked: false,
           leaseEnds: {$date: '1970-01-01T00:00:00Z'}, holdEnds: {$date: '1970-01-01T00:00:00Z'}}}"""
            .formatted(token, lastSpare));
  }
}
