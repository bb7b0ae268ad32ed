package dev.locksmith.dist;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Eight wrappers each add 1 to a counter 25 times. That keeps every core busy, so it runs alone.
 */
@Isolated
class NoLostUpdateIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void onFiles() throws Exception {
    CounterRace.run(box.fileUri(), 8, 25);
  }

  @Test
  void onTheServer() throws Exception {
    try (Member server = new Member(box, "sole").start()) {
      CounterRace.run(server.uri(), 8, 25);
    }
  }
}
