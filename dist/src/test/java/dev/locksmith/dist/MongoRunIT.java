package dev.locksmith.dist;

import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.Test;

/** The wrapper on MongoDB. */
class MongoRunIT {
  @Test
  void wrappersLoseNoUpdate() throws Exception {
    try (StoreServer mongo = StoreServer.start("mongo")) {
      CounterRace.run("mongodb://" + mongo.address() + "/app", 3, 3);
    }
  }
}
