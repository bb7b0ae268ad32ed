package dev.locksmith.mongodb;

import static dev.locksmith.mongodb.TestMongo.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.locksmith.Locks;
import dev.locksmith.support.ReleaseListener;
import dev.locksmith.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ways to the server that are awkward: through a full pool, a dead address or a forgetful NAT. */
abstract class ConnectionScenarios {
  private final TestMongo mongo;

  ConnectionScenarios(TestMongo mongo) {
    this.mongo = mongo;
  }

  @Test
  @Tag("driver")
  void locksWorkWhileTheApplicationsPoolIsExhausted() {
    MongoCollection<Document> slow = mongo.collection("slow");
    slow.insertOne(new Document());
    String uri = TestMongo.uri(mongo.server.address()) + "&maxPoolSize=1";
    try (MongoClient own = MongoClients.create(uri);
        Locks locks = MongoLocks.builder(own, "app", "beside").build()) {
      // A change stream that waits for a change holds its connection.
      CompletableFuture<?> query =
          CompletableFuture.supplyAsync(
              () ->
                  own.getDatabase("app")
                      .getCollection("slow")
                      .watch()
                      .maxAwaitTime(20, TimeUnit.SECONDS)
                      .cursor()
                      .next());
      String waiting = "{currentOp: 1, op: 'getmore', ns: 'app.slow'}";
      await()
          .atMost(PATIENCE)
          .until(() -> !mongo.command(waiting).getList("inprog", Document.class).isEmpty());
      locks.lock("job").tryAcquire().orElseThrow().close();
      assertThat(query).isNotDone();
      slow.insertOne(new Document());
      assertThat(query).succeedsWithin(PATIENCE);
    }
  }

  @Test
  @Tag("driver")
  void aNameWithADeadAddressFirstIsReached() {
    try (Locks locks = Locks.connect(TestMongo.uri("two.test:" + mongo.server.port()))) {
      assertThat(locks.lock("two").tryAcquire()).isPresent();
    }
  }

  @Test
  void theFirstTryWorksAfterTheApplicationsConnectionsWereForgotten() throws Exception {
    try (Relay relay = Relay.to(mongo.server.port());
        MongoClient own = MongoClients.create(TestMongo.uri(relay.address()));
        Locks locks = MongoLocks.builder(own, "app", "forgotten").build()) {
      locks.lock("job").acquire().close();
      Thread.sleep(1500);
      relay.forget();
      locks.lock("job").tryAcquire().orElseThrow().close();
      relay.restore();
    }
  }

  @Test
  void aChangeStreamWhoseConnectionWasForgottenIsOpenedAgain() {
    try (Relay relay = Relay.to(mongo.server.port());
        MongoClient own = MongoClients.create(TestMongo.uri(relay.address()))) {
      ReleaseListener releases =
          new ReleaseListener(new ReleaseStream(own.getDatabase("app").getCollection("silent")));
      releases.watch("job", () -> {});
      try {
        await().atMost(PATIENCE).until(releases::ensureListening);
        relay.forget();
        await()
            .atMost(PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .until(() -> !releases.ensureListening());
        await().atMost(PATIENCE).until(releases::ensureListening);
      } finally {
        releases.close();
        relay.restore();
      }
    }
  }

  @Test
  void aUriWithoutADatabaseUsesOneOfOurOwn() {
    String uri = "mongodb://" + mongo.server.address() + "/?retryWrites=true&w=majority&appName=C0";
    try (Locks locks = Locks.connect(uri)) {
      assertThat(locks.lock("job").tryAcquire()).isPresent();
      assertThat(mongo.admin.getDatabase("locksmith").getCollection("locks").countDocuments())
          .isOne();
    }
  }
}
