package dev.locksmith.spring.connection;

import com.mongodb.ClientSessionOptions;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import dev.locksmith.Locks;
import dev.locksmith.mongodb.MongoLocks;
import dev.locksmith.spi.StoreUri;
import java.util.List;
import org.springframework.data.mongodb.MongoDatabaseFactory;

/** Serves {@code spring:mongodb}: locks in the deployment and database that Spring Data uses. */
public final class SpringDataMongo {
  private SpringDataMongo() {}

  /** Takes a {@link MongoDatabaseFactory}, a type that the caller must not load. */
  public static Locks.Builder builder(Object connection, StoreUri options) {
    options.allowOnly(List.of("database", "collection"));
    MongoDatabaseFactory factory = (MongoDatabaseFactory) connection;
    MongoClient client = clientOf(factory);
    String database =
        options.option("database").orElseGet(() -> factory.getMongoDatabase().getName());
    return options
        .option("collection")
        .map(collection -> MongoLocks.builder(client, database, collection))
        .orElseGet(() -> MongoLocks.builder(client, database));
  }

  /** A factory's client need not be a bean. A session names it, and asks no server until used. */
  private static MongoClient clientOf(MongoDatabaseFactory factory) {
    try (ClientSession session = factory.getSession(ClientSessionOptions.builder().build())) {
      return (MongoClient) session.getOriginator();
    }
  }
}
