package dev.locksmith.mongodb;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Updates.set;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoWriteException;
import com.mongodb.client.MongoCollection;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.bson.Document;

/** Writes the documents that mongo-lock writes, in the same way and by this host's clock. */
final class MongoLockClient {
  final String owner = UUID.randomUUID().toString();

  private final MongoCollection<Document> locks;

  MongoLockClient(MongoCollection<Document> locks) {
    this.locks = locks;
  }

  boolean lock(String name, Duration time) {
    Instant now = Instant.now();
    locks.deleteOne(and(eq(name), lte("expiryTime", now)));
    try {
      locks.insertOne(
          new Document("_id", name)
              .append("owner", owner)
              .append("timeCreated", now)
              .append("expiryTime", now.plus(time)));
      return true;
    } catch (MongoWriteException e) {
      if (e.getError().getCategory() == ErrorCategory.DUPLICATE_KEY) {
        return false;
      }
      throw e;
    }
  }

  boolean renew(String name, Duration time) {
    Instant now = Instant.now();
    return locks.findOneAndUpdate(
            and(eq(name), eq("owner", owner), gte("expiryTime", now)),
            set("expiryTime", now.plus(time)))
        != null;
  }

  void release(String name) {
    locks.deleteOne(and(eq(name), eq("owner", owner)));
  }
}
