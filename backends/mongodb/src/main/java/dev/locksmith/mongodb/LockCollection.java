package dev.locksmith.mongodb;

import static com.mongodb.client.model.Aggregates.limit;
import static com.mongodb.client.model.Aggregates.match;
import static com.mongodb.client.model.Aggregates.project;
import static com.mongodb.client.model.Aggregates.replaceWith;
import static com.mongodb.client.model.Aggregates.sort;
import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.expr;
import static com.mongodb.client.model.Filters.type;
import static com.mongodb.client.model.Sorts.ascending;
import static com.mongodb.client.model.Updates.combine;
import static com.mongodb.client.model.Updates.set;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.ServerClock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.bson.BsonType;
import org.bson.Document;
import org.bson.conversions.Bson;

/**
 * The operations on the lock documents, each atomic and judged by the server's clock. {@code
 * expiryTime} is always the later of the lease's end and the timed hold's, so that mongo-lock
 * respects both.
 */
final class LockCollection {
  private static final String NOW = "$$NOW";
  private static final String LEASE_ENDS = "locksmith.leaseEnds";
  private static final String HOLD_ENDS = "locksmith.holdEnds";
  private static final String TOKEN = "locksmith.token";
  private static final String LAST_SPARE = "locksmith.lastSpare";
  private static final String REVOKED = "locksmith.revoked";
  private static final String FORMAT = "locksmith.format";

  /**
   * Marks an end as past. A renewal that began a moment ago would see the present as the future.
   */
  static final Instant OVER = Instant.EPOCH;

  private static final Document SET_EXPIRY =
      new Document(
          "$set", new Document("expiryTime", call("$max", "$" + LEASE_ENDS, "$" + HOLD_ENDS)));

  private static final Document LEASE_LASTS = call("$gt", "$" + LEASE_ENDS, NOW);

  /** What an upsert starts from: an {@code _id} alone. */
  private static final Document IS_NEW =
      Document.parse("{$eq: [{$size: {$objectToArray: '$$ROOT'}}, 1]}");

  private static final Document HAS_EXPIRED =
      call(
          "$and",
          call("$eq", call("$type", "$expiryTime"), "date"),
          call("$lte", "$expiryTime", NOW),
          call("$eq", call("$ifNull", "$" + FORMAT, LockDocument.FORMAT), LockDocument.FORMAT));

  /** Tokens count microseconds, so the last spare one also says when they were reserved. */
  private static final Document HAS_SPARE =
      call(
          "$and",
          call("$lt", "$" + TOKEN, "$" + LAST_SPARE),
          call(
              "$lt",
              call(
                  "$multiply",
                  call("$subtract", call("$toLong", NOW), TokenCounters.SPARES_LAST.toMillis()),
                  1000),
              "$" + LAST_SPARE));

  private final MongoCollection<Document> locks;
  private final StoreSettings settings;
  private final ServerClock clock = new ServerClock();

  LockCollection(MongoCollection<Document> locks, StoreSettings settings) {
    this.locks = locks;
    this.settings = settings;
  }

  /** Notes the server's time in the reply to a request that was sent at that {@code nanoTime}. */
  void observeClock(Instant serverTime, long sentNanos) {
    // The server rounds its time down.
    clock.observe(TimeUnit.MILLISECONDS.toMicros(serverTime.toEpochMilli() + 1), sentNanos);
  }

  /**
   * Takes the document if it is missing or expired, with a spare token if it has one, and returns
   * it either way. An upsert allows no clock in its filter, so the update decides.
   */
  LockDocument take(Claim claim) throws StoreException {
    Document leaseEnds = fromNow(settings.ttl());
    Document taken =
        new Document("_id", "$_id")
            .append("owner", literal(claim.id()))
            .append("timeCreated", NOW)
            .append("expiryTime", leaseEnds)
            .append(
                "locksmith",
                new Document("format", LockDocument.FORMAT)
                    .append("label", literal(settings.owner()))
                    .append("token", call("$cond", HAS_SPARE, call("$add", "$" + TOKEN, 1), 0L))
                    .append("lastSpare", call("$cond", HAS_SPARE, "$" + LAST_SPARE, "$$REMOVE"))
                    .append("leaseEnds", leaseEnds)
                    .append("holdEnds", OVER)
                    .append("revoked", false));
    long sent = System.nanoTime();
    Document after =
        locks.findOneAndUpdate(
            eq(claim.name()),
            List.of(replaceWith(call("$cond", call("$or", IS_NEW, isOver()), taken, "$$ROOT"))),
            new FindOneAndUpdateOptions()
                .upsert(true)
                .returnDocument(ReturnDocument.AFTER)
                .projection(LockDocument.PROJECTION));
    LockDocument document = LockDocument.read(Objects.requireNonNull(after));
    observeClock(document.now(), sent);
    return document;
  }

  /**
   * Stores the token and its spares, and restarts the ttl, if the document has been ours since it
   * was read.
   */
  boolean confirm(Claim claim, LockDocument taken, long token, int spares) {
    Document fields = renewal().append(TOKEN, token);
    return update(
        and(renewable(claim), eq("timeCreated", taken.timeCreated()), eq(TOKEN, taken.token())),
        spares > 0 ? fields.append(LAST_SPARE, token + spares) : fields);
  }

  boolean renew(Claim claim) {
    return update(renewable(claim), renewal());
  }

  boolean hold(Claim claim, Duration time) {
    return update(renewable(claim), new Document(HOLD_ENDS, time.isZero() ? OVER : fromNow(time)));
  }

  /** Deletes the document, as mongo-lock does, unless a timed hold or its spare tokens need it. */
  boolean release(Claim claim, boolean hasSpares) {
    Bson unheld = and(leased(claim), expr(call("$lte", "$" + HOLD_ENDS, NOW)));
    long freed =
        hasSpares
            ? locks
                .updateOne(unheld, combine(set(LEASE_ENDS, OVER), set("expiryTime", OVER)))
                .getMatchedCount()
            : locks.deleteOne(unheld).getDeletedCount();
    return freed > 0 || update(leased(claim), new Document(LEASE_ENDS, OVER));
  }

  void revoke(String name, long token) {
    update(
        and(eq(name), eq(FORMAT, LockDocument.FORMAT), eq(TOKEN, token)),
        new Document(REVOKED, true).append(HOLD_ENDS, OVER));
  }

  Optional<LockDocument> taken(String name) throws StoreException {
    return taken(eq(name), 1).stream().findFirst();
  }

  /** Returns the first taken locks, in order of name, among those that the filter selects. */
  List<LockDocument> taken(Bson filter, int most) throws StoreException {
    Bson lasting =
        and(filter, type("expiryTime", BsonType.DATE_TIME), expr(call("$gt", "$expiryTime", NOW)));
    List<LockDocument> taken = new ArrayList<>();
    for (Document document :
        locks
            .aggregate(
                List.of(
                    match(lasting),
                    sort(ascending("_id")),
                    limit(most),
                    project(LockDocument.PROJECTION)))
            .into(new ArrayList<>())) {
      taken.add(LockDocument.read(document));
    }
    return taken;
  }

  /** Deletes what our crashed holders, finished timed holds and spare tokens have left. */
  void prune() {
    locks.deleteMany(and(eq(FORMAT, LockDocument.FORMAT), expr(isOver())));
  }

  /** A lease that only a step of the server's clock has ended is not over for its holder. */
  private Document isOver() {
    Instant steadyTime = Instant.EPOCH.plus(clock.steadyTime(), ChronoUnit.MICROS);
    // A document of mongo-lock has only an expiryTime.
    Document leaseEnds = call("$min", "$" + LEASE_ENDS, "$expiryTime");
    return call("$and", HAS_EXPIRED, call("$lte", leaseEnds, steadyTime));
  }

  private boolean update(Bson filter, Document fields) {
    return locks
            .updateOne(filter, List.of(new Document("$set", fields), SET_EXPIRY))
            .getMatchedCount()
        > 0;
  }

  /** Renewals may overtake each other, and the earlier must not shorten the lease. */
  private Document renewal() {
    return new Document(LEASE_ENDS, call("$max", "$" + LEASE_ENDS, fromNow(settings.ttl())));
  }

  private static Bson leased(Claim claim) {
    return and(eq(claim.name()), eq("owner", claim.id()), expr(LEASE_LASTS));
  }

  private static Bson renewable(Claim claim) {
    return and(leased(claim), eq(REVOKED, false));
  }

  /** The server rounds its time down, and nothing may end early. */
  private static Document fromNow(Duration time) {
    return call("$add", NOW, time.toMillis() + 1);
  }

  /** In a pipeline, text that starts with a dollar sign would name a field. */
  private static Document literal(String text) {
    return new Document("$literal", text);
  }

  private static Document call(String operator, Object... arguments) {
    return new Document(operator, List.of(arguments));
  }
}
