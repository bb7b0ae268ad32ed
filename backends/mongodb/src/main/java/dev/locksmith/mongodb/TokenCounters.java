package dev.locksmith.mongodb;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.bson.Document;

/**
 * The source of fencing tokens. It has a collection of its own, because lock documents get deleted.
 * Names share a fixed number of counters, which therefore need no pruning.
 *
 * <p>A draw may reserve spare tokens, which the lock's document keeps for its next grants. The
 * counter is past them, and a grant that draws from it replaces the document, so tokens still rise.
 */
final class TokenCounters {
  static final int SPARES = 100;

  /** Spares lapse, or a document that is restored from a backup would bring old tokens back. */
  static final Duration SPARES_LAST = Duration.ofSeconds(1);

  /** The number of counters is part of the stored format, as is the hash that picks one. */
  private static final int COUNTERS = 64;

  private final MongoCollection<Document> counters;

  TokenCounters(MongoCollection<Document> counters) {
    this.counters = counters;
  }

  /**
   * Returns more than it ever has for this name, and at least the server's time in microseconds. So
   * many tokens after that one are the caller's too.
   */
  long next(String name, int spares) throws StoreException {
    String advance =
        """
        {$replaceWith: {$cond: [
          {$eq: [{$ifNull: ['$format', %1$s]}, %1$s]},
          {_id: '$_id', format: %1$s, token: {$add: [%2$s, {$max: [
            {$add: ['$token', 1]}, {$multiply: [{$toLong: '$$NOW'}, 1000]}]}]}},
          '$$ROOT']}}"""
            .formatted(LockDocument.FORMAT, spares);
    Document counter =
        Objects.requireNonNull(
            counters.findOneAndUpdate(
                Filters.eq(Math.floorMod(name.hashCode(), COUNTERS)),
                List.of(Document.parse(advance)),
                new FindOneAndUpdateOptions().upsert(true).returnDocument(ReturnDocument.AFTER)));
    LockDocument.requireKnownFormat(counter);
    return counter.get("token", Number.class).longValue() - spares;
  }
}
