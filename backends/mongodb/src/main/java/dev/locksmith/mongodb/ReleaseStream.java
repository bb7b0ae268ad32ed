package dev.locksmith.mongodb;

import static com.mongodb.client.model.Aggregates.match;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.or;

import com.mongodb.MongoException;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import dev.locksmith.support.ConnectionPool;
import dev.locksmith.support.ReleaseListener;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.conversions.Bson;

/**
 * Hears when a lock's document is deleted, by us or by mongo-lock, or is kept but marked as free.
 * One change stream serves all locks, and a topic is a lock's name.
 */
final class ReleaseStream implements ReleaseListener.Feed {
  /** The errors of a standalone server, a user who may not watch, and an imitation of MongoDB. */
  private static final Set<Integer> NEVER_WORKS = Set.of(40573, Deployment.UNAUTHORIZED, 115);

  private static final List<Bson> RELEASES =
      List.of(
          match(
              or(
                  eq("operationType", "delete"),
                  eq("updateDescription.updatedFields.expiryTime", LockCollection.OVER))));

  /** Also how long the stream outlives the listener's closing, on a client that stays open. */
  private static final long POLL_MILLIS = 500;

  private final MongoCollection<Document> locks;

  ReleaseStream(MongoCollection<Document> locks) {
    // The server answers each poll, so a longer silence is that of a dead connection.
    long patience = POLL_MILLIS + ConnectionPool.PROBE_TIMEOUT.toMillis();
    this.locks = locks.withTimeout(patience, TimeUnit.MILLISECONDS);
  }

  @Override
  public void listen(ReleaseListener listener) {
    try (MongoChangeStreamCursor<ChangeStreamDocument<Document>> changes =
        locks.watch(RELEASES).maxAwaitTime(POLL_MILLIS, TimeUnit.MILLISECONDS).cursor()) {
      while (listener.goOn()) {
        ChangeStreamDocument<Document> change = changes.tryNext();
        BsonDocument key = change == null ? null : change.getDocumentKey();
        if (key != null && key.get("_id") instanceof BsonString name) {
          listener.heard(name.getValue());
        }
        if (changes.getServerCursor() == null) {
          // The collection was dropped.
          return;
        }
      }
    } catch (MongoException e) {
      if (NEVER_WORKS.contains(e.getCode())) {
        listener.close();
      }
    } catch (IllegalStateException clientWasClosed) {
      listener.close();
    }
  }
}
