package dev.locksmith.dist;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The wrapper on the file backend. */
class FileRunIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void eightWrappersLoseNoUpdate() throws Exception {
    CounterRace.run(box.fileUri(), 8, 25);
  }
}
