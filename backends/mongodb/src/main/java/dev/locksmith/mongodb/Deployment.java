package dev.locksmith.mongodb;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.connection.ServerDescription;
import dev.locksmith.spi.Causes;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.Document;

/** A client, the place of the locks in it, and the wording of its failures. */
final class Deployment {
  static final int UNAUTHORIZED = 13;

  /** Also: no such user, a wrong password, a bad name, and a refusal by Atlas. */
  private static final Set<Integer> REFUSALS = Set.of(UNAUTHORIZED, 11, 18, 73, 8000);

  /** Something done with the client. */
  interface Step<T> {
    T run() throws StoreException;
  }

  private final MongoClient client;
  private final boolean owned;
  private final MongoNamespace namespace;
  private final String description;

  private Deployment(
      MongoClient client, boolean owned, MongoNamespace namespace, String description) {
    this.client = client;
    this.owned = owned;
    this.namespace = namespace;
    this.description = description;
  }

  static Deployment owned(MongoClient client, MongoNamespace namespace, String hosts) {
    return new Deployment(client, true, namespace, "MongoDB at " + hosts);
  }

  static Deployment borrowed(MongoClient client, MongoNamespace namespace) {
    return new Deployment(client, false, namespace, "MongoDB");
  }

  MongoCollection<Document> locks() {
    return database(namespace.getDatabaseName()).getCollection(namespace.getCollectionName());
  }

  MongoCollection<Document> counters() {
    return database(namespace.getDatabaseName())
        .getCollection(namespace.getCollectionName() + "_tokens");
  }

  Document adminCommand(String name) {
    return database("admin").runCommand(new Document(name, 1));
  }

  <T> T run(Step<T> step) throws StoreException {
    try {
      return step.run();
    } catch (MongoException e) {
      throw translate(e);
    }
  }

  void close() {
    if (owned) {
      client.close();
    }
  }

  /** The one timeout covers finding a server, the driver's retries and the wait for a majority. */
  private MongoDatabase database(String name) {
    return client
        .getDatabase(name)
        .withCodecRegistry(MongoClientSettings.getDefaultCodecRegistry())
        .withReadPreference(ReadPreference.primary())
        .withReadConcern(ReadConcern.DEFAULT)
        .withWriteConcern(WriteConcern.MAJORITY.withJournal(true))
        .withTimeout(StoreSettings.STEP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
  }

  private StoreException translate(MongoException failure) {
    // When no server can be chosen, the reason is with the driver's monitors.
    Throwable reason =
        failure instanceof MongoTimeoutException
            ? client.getClusterDescription().getServerDescriptions().stream()
                .map(ServerDescription::getException)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(failure)
            : failure;
    Throwable root = Causes.root(reason);
    String words =
        root instanceof MongoCommandException e ? e.getErrorMessage() : root.getMessage();
    String message =
        description + ": " + Objects.toString(words, root.toString()).replaceAll("\\R", " ");
    return Causes.chain(reason).stream().anyMatch(Deployment::isRefusal)
        ? StoreException.refusal(message, failure)
        : StoreException.outage(message, failure);
  }

  static boolean isRefusal(Throwable cause) {
    return cause instanceof CertificateException
        || (cause instanceof MongoSecurityException && cause.getCause() == null)
        || (cause instanceof MongoException e && REFUSALS.contains(e.getCode()));
  }
}
