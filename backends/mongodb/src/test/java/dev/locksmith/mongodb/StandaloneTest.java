package dev.locksmith.mongodb;

import com.mongodb.client.model.Filters;
import dev.locksmith.testkit.Backend;
import dev.locksmith.testkit.BackendContract;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class StandaloneTest extends BackendContract {
  @AutoClose private static TestMongo mongo;

  @BeforeAll
  static void start() {
    mongo = new TestMongo("mongo");
  }

  /** The server runs under emulation on Arm, where a write takes 10 ms. */
  @Override
  protected Backend backend() {
    return Backend.at(mongo.server.port(), TestMongo::uri)
        .deletingLocksBy(name -> mongo.collection("locks").deleteOne(Filters.eq(name)))
        .restartingBy(mongo.server::restart)
        .ttl(Duration.ofSeconds(3))
        .stagger(Duration.ofMillis(700))
        .manyNames(200);
  }

  @Nested
  class BesideMongoLock extends MongoLockScenarios {
    BesideMongoLock() {
      super(mongo);
    }
  }

  @Nested
  class SpareTokens extends SpareTokenScenarios {
    SpareTokens() {
      super(mongo);
    }
  }

  @Nested
  class RecordDocuments extends RecordDocumentScenarios {
    RecordDocuments() {
      super(mongo);
    }
  }

  @Nested
  class Documents extends DocumentScenarios {
    Documents() {
      super(mongo);
    }
  }
}
