package dev.locksmith.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.testkit.TestCertificates;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.data.mongodb.core.SimpleMongoClientDatabaseFactory;

/** The server wants a password, and over TLS a client's certificate. */
class SpringDataMongoTest extends ContextTest {
  @AutoClose private static StoreServer mongo;
  private static TestCertificates pem;

  @BeforeAll
  static void startServer() throws IOException {
    mongo = StoreServer.prepare("mongo");
    pem = TestCertificates.in(mongo.dir().resolve("tls"));
    Path identity =
        Files.writeString(
            mongo.dir().resolve("identity.pem"),
            Files.readString(pem.server().certificate()) + Files.readString(pem.server().key()));
    mongo
        .launch(
            "--auth",
            "--tlsMode=allowTLS",
            "--tlsCAFile=" + pem.ca(),
            "--tlsCertificateKeyFile=" + identity)
        .awaitReady();
    try (MongoClient first = MongoClients.create("mongodb://" + mongo.address())) {
      first
          .getDatabase("admin")
          .runCommand(Document.parse("{createUser: 'worker', pwd: 'works', roles: ['root']}"));
    }
  }

  private static String database(String name) {
    return "mongodb://worker:works@" + mongo.address() + "/" + name + "?authSource=admin";
  }

  private static SpringApplicationBuilder application() {
    return BootLine.application(
            SslAutoConfiguration.class,
            BootLine.moved("mongo", "MongoAutoConfiguration", "mongodb", "MongoAutoConfiguration"),
            BootLine.moved(
                "data.mongo",
                "MongoDataAutoConfiguration",
                "data.mongodb",
                "DataMongoAutoConfiguration"))
        .properties(
            "locksmith.backend=spring:mongodb", BootLine.mongoProperty("uri=" + database("shop")));
  }

  private void assertLocksAt(String uri, SpringApplicationBuilder application) throws Exception {
    try (var context = application.run();
        Locks observer = Locks.connect(uri);
        Lease lease = context.getBean(Locks.class).lock(job).acquire()) {
      assertThat(observer.holders(job)).extracting(LockInfo::token).containsExactly(lease.token());
    }
  }

  @Test
  void thePropertiesGiveCredentialsDatabaseAndSslBundle() throws Exception {
    assertLocksAt(
        database("shop"),
        application()
            .properties(
                BootLine.mongoProperty("uri=" + database("shop") + "&tls=true"),
                BootLine.mongoProperty("ssl.bundle=own"),
                "spring.ssl.bundle.pem.own.truststore.certificate=" + pem.ca().toUri(),
                "spring.ssl.bundle.pem.own.keystore.certificate="
                    + pem.client().certificate().toUri(),
                "spring.ssl.bundle.pem.own.keystore.private-key=" + pem.client().key().toUri()));
  }

  @Test
  void aServiceConnectionWinsOverTheProperties() throws Exception {
    Class<?> details =
        BootLine.moved("mongo", "MongoConnectionDetails", "mongodb", "MongoConnectionDetails");
    assertLocksAt(
        database("served"),
        application()
            .initializers(
                BootLine.serviceConnection(
                    details,
                    Map.of("getConnectionString", new ConnectionString(database("served"))))));
  }

  static class OwnFactory {
    @Bean
    SimpleMongoClientDatabaseFactory factory() {
      return new SimpleMongoClientDatabaseFactory(database("own"));
    }
  }

  @Test
  void aFactoryWhoseClientIsNoBeanServesAndOptionsApply() throws Exception {
    assertLocksAt(
        database("shared") + "&collection=leases",
        BootLine.application(OwnFactory.class)
            .properties("locksmith.backend=spring:mongodb?database=shared&collection=leases"));
  }
}
