package dev.locksmith.torture.rig;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.StoreServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bson.Document;

/** A replica set of three, which elects after 4 s of silence. */
final class MongoEnsemble extends Ensemble {
  private final Map<StoreServer, MongoClient> admins = new ConcurrentHashMap<>();

  MongoEnsemble(Routes routes) {
    super(routes);
  }

  @Override
  protected void launch() {
    List<StoreServer> members = prepare("mongo-rs", 3);
    members.forEach(StoreServer::launch);
    for (StoreServer member : members) {
      admins.put(
          member,
          MongoClients.create(
              "mongodb://" + member.awaitReady().address() + "/?directConnection=true"));
    }
    String hosts =
        members.stream()
            .map(each -> "{_id: %d, host: '%s'}".formatted(members.indexOf(each), routes.to(each)))
            .collect(joining(","));
    String initiate =
        "{replSetInitiate: {_id: 'rs0', members: [%s], settings: {electionTimeoutMillis: 4000}}}";
    await(
        "the set is initiated",
        () -> !send(members.get(0), initiate.replace("%s", hosts)).isEmpty());
  }

  /** Has a secondary call an election, which it may lose. */
  void promote(StoreServer secondary) {
    send(secondary, "{replSetStepUp: 1}");
  }

  @Override
  public String uri() {
    return "mongodb://" + addressesOf(servers()) + "/app?replicaSet=rs0";
  }

  @Override
  public boolean leads(StoreServer member) {
    return send(member, "{hello: 1}").getBoolean("isWritablePrimary", false);
  }

  @Override
  protected boolean isHealthy() {
    servers().forEach(StoreServer::awaitReady);
    long secondaries =
        servers().stream()
            .filter(each -> send(each, "{hello: 1}").getBoolean("secondary", false))
            .count();
    return secondaries == 2 && servers().stream().anyMatch(this::leads);
  }

  /** Returns the reply, which is empty if the command failed. */
  private Document send(StoreServer member, String command) {
    try {
      return requireNonNull(admins.get(member))
          .getDatabase("admin")
          .runCommand(Document.parse(command));
    } catch (MongoException e) {
      return new Document();
    }
  }

  @Override
  public void close() {
    admins.values().forEach(MongoClient::close);
    super.close();
  }
}
