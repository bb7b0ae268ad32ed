package dev.locksmith.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static dev.locksmith.mongodb.TestMongo.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoCollection;
import dev.locksmith.Lease;
import dev.locksmith.Locks;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A roll-out: old instances on mongo-lock and new ones on Locksmith, all with their defaults. */
abstract class MongoLockScenarios {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration TTL = Duration.ofSeconds(3);

  private final String name = "job-" + UUID.randomUUID();
  private final MongoCollection<Document> collection;
  private final MongoLockClient old;
  private final Locks locks;

  MongoLockScenarios(TestMongo mongo) {
    collection = mongo.collection("locks");
    old = new MongoLockClient(collection);
    locks = Locks.builder("mongodb://" + mongo.server.address() + "/app").ttl(TTL).build();
  }

  @AfterEach
  void disconnect() {
    locks.close();
  }

  @Test
  void ourDocumentHasItsShapeAndKeepsItOutUntilReleased() throws Exception {
    try (Lease lease = locks.lock(name).acquire()) {
      Document document = collection.find(eq(name)).first();
      assertThat(document)
          .containsOnlyKeys("_id", "owner", "timeCreated", "expiryTime", "locksmith");
      assertThat(UUID.fromString(document.getString("owner"))).isNotNull();
      assertThat(document.get("timeCreated")).isInstanceOf(Date.class);
      Instant firstExpiry = document.getDate("expiryTime").toInstant();
      while (Instant.now().isBefore(firstExpiry.plusMillis(500))) {
        assertThat(old.lock(name, HOUR)).isFalse();
        Thread.sleep(100);
      }
    }
    assertThat(collection.countDocuments(eq(name))).isZero();
    assertThat(old.lock(name, HOUR)).isTrue();
  }

  @Test
  void ourTimedHoldKeepsItOut() throws Exception {
    locks.lock(name).holdAtLeast(HOUR).acquire().close();
    assertThat(old.lock(name, HOUR)).isFalse();
    assertThat(locks.evict(name)).isTrue();
    assertThat(old.lock(name, HOUR)).isTrue();
  }

  @Test
  void itsLockKeepsUsOutAndIsListedButNotEvicted() {
    assertThat(old.lock(name, HOUR)).isTrue();
    Document before = collection.find(eq(name)).first();
    assertThat(locks.lock(name).tryAcquire()).isEmpty();
    assertThatThrownBy(() -> locks.evict(name)).hasMessageContaining("mongo-lock client");
    assertThat(collection.find(eq(name)).first()).isEqualTo(before);
    assertThat(locks.list())
        .anyMatch(
            lock ->
                lock.name().equals(name) && lock.owner().equals(old.owner) && lock.token() == 0);
    assertThat(locks.inspect()).anyMatch(finding -> finding.problem().contains("own clocks"));
    old.release(name);
    assertThat(locks.lock(name).tryAcquire()).isPresent();
  }

  @Test
  void itsExpiredLockPassesToUsForGood() throws Exception {
    Instant start = Instant.now();
    assertThat(old.lock(name, Duration.ofSeconds(1))).isTrue();
    try (Lease lease = locks.lock(name).tryAcquire(PATIENCE).orElseThrow()) {
      assertThat(Instant.now()).isAfter(start.plusMillis(999));
      assertThat(old.renew(name, HOUR)).isFalse();
      old.release(name);
      assertThat(old.lock(name, HOUR)).isFalse();
    }
  }

  @Test
  void takingTurnsLosesNoUpdateAndOurTokensRise() throws Exception {
    int turns = 15;
    AtomicInteger counter = new AtomicInteger();
    Runnable slowIncrement =
        () -> {
          int read = counter.get();
          LockSupport.parkNanos(30_000_000);
          counter.set(read + 1);
        };
    CompletableFuture<Void> theirs =
        CompletableFuture.runAsync(
            () -> {
              for (int done = 0; done < turns; LockSupport.parkNanos(20_000_000)) {
                if (old.lock(name, HOUR)) {
                  slowIncrement.run();
                  old.release(name);
                  done++;
                }
              }
            });
    long lastToken = 0;
    for (int i = 0; i < turns; i++) {
      try (Lease lease = locks.lock(name).tryAcquire(PATIENCE).orElseThrow()) {
        slowIncrement.run();
        assertThat(lease.token()).isGreaterThan(lastToken);
        lastToken = lease.token();
      }
      Thread.sleep(20);
    }
    assertThat(theirs).succeedsWithin(PATIENCE);
    assertThat(counter).hasValue(2 * turns);
  }
}
