package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.testservers.StoreServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code run --shared} and {@code run --permits}. */
class SharedRunIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void sharedJobsRunTogetherAndNeverWithAnExclusiveOne() {
    Launched first = startJob("--shared", "first");
    Launched second = startJob("--shared", "second");
    assertThat(Sandbox.taken(box.fileUri()))
        .extracting(LockInfo::mode)
        .containsExactly(LockInfo.Mode.SHARED, LockInfo.Mode.SHARED);

    finish(first, "first");
    assertBusy("job");
    finish(second, "second");

    Launched writer = startJob("--wait 0s", "writer");
    assertBusy("--shared job");
    finish(writer, "writer");
  }

  @Test
  void permitsAdmitSoManyJobsAndOneMoreForEachThatEnds() {
    Launched first = startJob("--permits 2", "first");
    Launched second = startJob("--permits 2", "second");
    assertBusy("--permits 2 job");

    finish(first, "first");
    assertThat(box.run(box.fileUri(), "--permits 2 job", "echo ran").exitsQuietly(0))
        .isEqualTo("ran\n");
    finish(second, "second");
  }

  @Test
  void whatCannotBeHonouredIsRefusedAndRunsNothing() throws Exception {
    box.run(box.fileUri(), "--shared --permits 2 job", "touch ran").fails(64, "exclude each other");
    box.run(box.fileUri(), "--permits 0 job", "touch ran").fails(64, "--permits", "1 to 1000");
    try (StoreServer memcached = StoreServer.start("memcached", "-M")) {
      box.run("memcached://" + memcached.address(), "--shared job", "touch ran")
          .fails(64, "--shared", "no shared locks");
    }
    assertThat(box.has("ran")).isFalse();
  }

  /** Returns once the job runs, which it does until {@link #finish}. */
  private Launched startJob(String options, String label) {
    String script = "echo >%1$s; until [ -e %1$s.end ]; do sleep 0.1; done".formatted(label);
    Launched job = box.run(box.fileUri(), options + " --ttl 60s job", script);
    box.awaitLine(label);
    return job;
  }

  private void finish(Launched job, String label) {
    box.write(label + ".end", "");
    job.exitsQuietly(0);
  }

  private void assertBusy(String optionsAndName) {
    assertThat(box.run(box.fileUri(), optionsAndName, "echo ran").exitsQuietly(75)).isEmpty();
  }
}
