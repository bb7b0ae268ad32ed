package dev.locksmith.mongodb;

import static dev.locksmith.mongodb.RecordDocumentScenarios.KEY;
import static dev.locksmith.mongodb.RecordDocumentScenarios.value;
import static dev.locksmith.mongodb.TestMongo.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What differs on a replica set: change streams, recovery and journaling. */
class ReplicaSetTest {
  @AutoClose private static TestMongo mongo;

  @BeforeAll
  static void start() {
    mongo = new TestMongo("mongo-rs");
    mongo.command(
        "{replSetInitiate: {_id: 'rs0', members: [{_id: 0, host: '"
            + mongo.server.address()
            + "'}]}}");
    awaitPrimary();
  }

  @Nested
  class Connecting extends ConnectionScenarios {
    Connecting() {
      super(mongo);
    }
  }

  @Nested
  class SpareTokens extends SpareTokenScenarios {
    SpareTokens() {
      super(mongo);
    }
  }

  @Nested
  class RecordDocuments extends RecordDocumentScenarios {
    RecordDocuments() {
      super(mongo);
    }
  }

  /** Locks use a wrapped client as it is, and such a client may retry writes. */
  @Test
  void aRecordsWriteThatTheDriverRetriesIsNotCalledAConflict() throws Exception {
    try (Relay relay = Relay.to(mongo.server.port());
        MongoClient client =
            MongoClients.create(TestMongo.uri(relay.address()) + "&retryWrites=true")) {
      Records records =
          new MongoRecords(Deployment.owned(client, new MongoNamespace("app.retried"), "relay"));
      records.create(KEY, value("one"));
      Records.Entry seen = records.read(KEY).entry();
      relay.dropReplies();
      FutureTask<Boolean> deletion = new FutureTask<>(() -> records.delete(seen));
      new Thread(deletion).start();
      await()
          .atMost(PATIENCE)
          .until(() -> mongo.collection("retried_records").find().first() == null);
      relay.restore();
      assertThat(deletion.get(60, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void aReleaseByUsOrMongoLockWakesWatchersAlsoAfterADrop() throws Exception {
    ReleaseListener releases = new ReleaseListener(new ReleaseStream(mongo.collection("watched")));
    Semaphore wakes = new Semaphore(0);
    releases.watch("job", wakes::release);
    try (Locks locks = Locks.connect(mongo.uriFor("watched"))) {
      await().atMost(PATIENCE).until(releases::ensureListening);
      locks.lock("another").acquire().close();
      locks.lock("job").acquire().close();
      assertThat(wakes.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
      assertThat(wakes.availablePermits()).isZero();

      LockCollection documents =
          new LockCollection(mongo.collection("watched"), new StoreSettings(PATIENCE, "keeper"));
      Claim keeper = new PlainClaim("job");
      documents.take(keeper);
      assertThat(documents.release(keeper, true)).isTrue();
      assertThat(wakes.tryAcquire(60, TimeUnit.SECONDS)).as("a document that is kept").isTrue();

      mongo.collection("watched").drop();
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(10))
          .until(() -> !releases.ensureListening());
      await().atMost(PATIENCE).until(releases::ensureListening);
      MongoLockClient old = new MongoLockClient(mongo.collection("watched"));
      old.lock("job", PATIENCE);
      old.release("job");
      assertThat(wakes.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
    } finally {
      releases.close();
    }
  }

  @Test
  @Tag("driver")
  void aWaiterOpensAChangeStream() throws Exception {
    try (Locks holder = Locks.connect(mongo.uriFor("awaited"));
        Locks locks = Locks.connect(mongo.uriFor("awaited"))) {
      Lease first = holder.lock("job").acquire();
      CompletableFuture<Lease> second = locks.lock("job").acquireAsync();
      String readers = "{currentOp: 1, op: 'getmore', ns: 'app.awaited'}";
      await()
          .atMost(PATIENCE)
          .until(() -> !mongo.command(readers).getList("inprog", Document.class).isEmpty());
      first.close();
      assertThat(second).succeedsWithin(PATIENCE);
    }
  }

  @Test
  void aHolderOutlastsACrashAndItsWaiterFollows() throws Exception {
    try (Locks locks = Locks.builder(mongo.uriFor("crashed")).ttl(Duration.ofSeconds(60)).build()) {
      Lease first = locks.lock("job").acquire();
      CompletableFuture<Lease> second = locks.lock("job").acquireAsync();
      mongo.server.restart();
      awaitPrimary();
      await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> first.holdFor(Duration.ZERO));
      assertThat(second).isNotDone();
      first.close();
      assertThat(second.get(60, TimeUnit.SECONDS).token()).isGreaterThan(first.token());
    }
  }

  @Test
  void inspectionNamesAMajorityThatSkipsTheJournal() {
    try (Locks locks = Locks.connect(mongo.uriFor("inspected"))) {
      assertThat(locks.inspect()).isEmpty();
      journalMajorities(false);
      try {
        assertThat(locks.inspect())
            .singleElement()
            .matches(finding -> finding.problem().contains("in memory"));
      } finally {
        journalMajorities(true);
      }
    }
  }

  private void journalMajorities(boolean on) {
    Document config = mongo.command("{replSetGetConfig: 1}").get("config", Document.class);
    config.put("version", config.getInteger("version") + 1);
    config.put("writeConcernMajorityJournalDefault", on);
    mongo.admin.getDatabase("admin").runCommand(new Document("replSetReconfig", config));
  }

  private static void awaitPrimary() {
    await().atMost(PATIENCE).ignoreExceptions().until(mongo::isPrimary);
  }
}
