package dev.locksmith.mongodb;

import dev.locksmith.LockInfo;
import dev.locksmith.spi.Claim;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * A lock's document as it was at {@code now}, by the server's clock. The first four parts are
 * mongo-lock's; {@code grant} is the field {@code locksmith}, which its documents lack.
 */
record LockDocument(
    String name,
    String owner,
    Instant timeCreated,
    Instant expiryTime,
    @Nullable OwnFields grant,
    Instant now) {

  static final int FORMAT = 1;

  /** Selects what {@link #read} needs. */
  static final Document PROJECTION =
      Document.parse("{owner: 1, timeCreated: 1, expiryTime: 1, locksmith: 1, now: '$$NOW'}");

  /**
   * The field {@code locksmith}.
   *
   * @param token 0 until the grant is confirmed, unless it is a spare one
   * @param lastSpare the last of the spare tokens, or 0 if none were reserved
   */
  record OwnFields(String label, long token, long lastSpare, Instant holdEnds, boolean revoked) {}

  static LockDocument read(Document document) throws StoreException {
    Document ours = document.get("locksmith", Document.class);
    if (ours != null) {
      requireKnownFormat(ours);
    }
    if (!(document.get("_id") instanceof String name
        && document.get("owner") instanceof String owner
        && document.get("timeCreated") instanceof Date created
        && document.get("expiryTime") instanceof Date expiry)) {
      throw StoreException.refusal(
          "the MongoDB collection has a document that is no lock of Locksmith or mongo-lock:"
              + " choose another with the option collection",
          null);
    }
    OwnFields grant =
        ours == null
            ? null
            : new OwnFields(
                ours.getString("label"),
                ours.get("token", Number.class).longValue(),
                ours.get("lastSpare") instanceof Number last ? last.longValue() : 0,
                ours.getDate("holdEnds").toInstant(),
                ours.getBoolean("revoked"));
    return new LockDocument(
        name,
        owner,
        created.toInstant(),
        expiry.toInstant(),
        grant,
        document.getDate("now").toInstant());
  }

  static void requireKnownFormat(Document versioned) throws StoreException {
    if (!(versioned.get("format") instanceof Number format && format.intValue() == FORMAT)) {
      throw StoreException.newerFormat("a MongoDB document in format " + versioned.get("format"));
    }
  }

  boolean belongsTo(Claim claim) {
    return grant != null && !grant.revoked() && owner.equals(claim.id());
  }

  boolean hasExpired() {
    return !expiryTime.isAfter(now);
  }

  long token() {
    return grant == null ? 0 : grant.token();
  }

  boolean hasSpares() {
    return grant != null && grant.lastSpare() > grant.token();
  }

  /** Says whether its lease began just now, with a spare token. */
  boolean isCompleteGrant() {
    return token() != 0 && timeCreated.equals(now);
  }

  Duration remaining() {
    return Duration.between(now, expiryTime);
  }

  /** Nothing renews a lock of mongo-lock, so all of its time counts as a timed hold. */
  LockInfo describe() {
    Duration age = Duration.between(timeCreated, now);
    return grant == null
        ? LockInfo.exclusive(name, owner, 0, age, remaining())
        : LockInfo.exclusive(
            name, grant.label(), token(), age, Duration.between(now, grant.holdEnds()));
  }
}
