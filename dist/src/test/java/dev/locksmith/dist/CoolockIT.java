package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Crontab lines and config files written for the original coolock. */
@Execution(ExecutionMode.CONCURRENT)
class CoolockIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void firstRunsAndExitsWithItsJobAndTheNextIsSilent() {
    assertThat(coolock("-g 3600 echo a '|' tr a b ';' exit 3").exitsQuietly(3)).isEqualTo("b\n");
    assertThat(coolock("echo again").exitsQuietly(0)).isEmpty();

    assertThat(box.read("log").lines())
        .allMatch(
            line -> line.matches("\\d{4}-\\d\\d-\\d\\d [\\d:]{8},\\d{3} - coolock \\(\\d+\\) - .*"))
        .map(line -> line.split(" - ", 3)[2].replaceAll("\\d+ s", "N s"))
        .containsExactly(
            "INFO - Lock 'coolock' acquired.",
            "ERROR - The command under lock 'coolock' ended with status 3.",
            "INFO - Lock 'coolock' released. Its guard time lasts N s more.",
            "INFO - Did not acquire lock 'coolock': it is busy.");
  }

  @Test
  void optionsCountAnywhereBeforeTheDashes() {
    Launched run =
        coolock(
            "echo --lock=x one -nweb1 --guard 3600 -v crit -- -l two \"$(printf '\\351')\" '| od -c'");

    assertThat(run.exitsQuietly(0)).containsPattern("o +n +e +- +l +t +w +o +351");
    assertThat(taken())
        .singleElement()
        .returns("x", LockInfo::name)
        .returns("web1", LockInfo::owner);
    assertThat(box.has("log")).isFalse();
  }

  @Test
  void laterFilesWinOverEarlierOnesAndOptionsOverFiles() {
    box.write(
        ".coolock", "backend: " + box.fileUri() + "\nlock: a\nnode: a\nguard-time: 1\nlog-file: a");
    box.write("coolock", "\uFEFFlock = b\r\nnode = b\r\nguard-time = 7200 # two hours\r\n");
    box.write("named", "lock: c\nnode: c\n");

    box.sh("coolock -c named -n d true").exitsQuietly(0);

    LockInfo lock = taken().get(0);
    assertThat(lock).returns("c", LockInfo::name).returns("d", LockInfo::owner);
    assertThat(lock.timedHold()).isGreaterThan(Duration.ofHours(1));
    assertThat(box.read("a")).contains("Lock 'c' acquired");
  }

  @Test
  void waitTimeoutWaitsForTheHolder() throws Exception {
    Launched waiter;
    try (Locks locks = Locks.connect(box.fileUri());
        Lease held = locks.lock("coolock").acquire()) {
      waiter = coolock("-w 600 -g 0 -v debug echo ran");
      box.awaitLine("log");
      Thread.sleep(1000);
      assertThat(waiter.out()).isEmpty();
    }
    assertThat(waiter.exitsQuietly(0)).isEqualTo("ran\n");
    assertThat(taken()).isEmpty();
  }

  @Test
  void mistakesAreNamedAndNothingRuns() {
    box.write("bad", "lock: a\nguard-time: soon\n");

    coolock("-c bad touch ran").fails(64, "bad:2: guard-time");
    coolock("-c missing touch ran").fails(64, "missing");
    coolock("-g soon touch ran").fails(64, "--guard-time");
    box.sh("coolock touch ran").fails(64, "no backend");

    assertThat(box.has("ran")).isFalse();
  }

  @Test
  void logThatCannotBeWrittenDoesNotStopTheJob() {
    Launched run = coolock("-f no/such/log echo ran");

    run.fails(0, "cannot write the log");
    assertThat(run.out()).isEqualTo("ran\n");
  }

  @Test
  void wrappersThatShareARotatingLogLoseNoLine() throws Exception {
    String threeRuns =
        "for i in 1 2 3; do coolock -b memory: -f log -m 200 -r 99 -l $1$i true; done";
    IntStream.range(0, 6)
        .mapToObj(n -> box.sh(threeRuns, "n" + n))
        .toList()
        .forEach(each -> each.exitsQuietly(0));

    assertThat(logs()).allMatch(log -> log.toFile().length() <= 200);
    assertThat(logs().stream().flatMap(log -> box.read(log.toString()).lines()))
        .hasSize(6 * 3 * 3)
        .doesNotHaveDuplicates();
  }

  @Test
  void onlySoManyOldLogsAreKept() throws Exception {
    box.sh("for i in 1 2; do coolock -b memory: -f log -m 10 -r 2 true; done").exitsQuietly(0);

    assertThat(logs())
        .map(log -> log.getFileName().toString())
        .containsOnly("log", "log.1", "log.2");
    assertThat(box.read("log.2")).contains("acquired");
    assertThat(box.read("log")).contains("released");
  }

  private List<Path> logs() throws Exception {
    try (Stream<Path> files = Files.list(box.dir)) {
      return files.filter(file -> file.getFileName().toString().startsWith("log")).toList();
    }
  }

  private Launched coolock(String arguments) {
    return box.sh("coolock --backend \"$1\" -f log " + arguments, box.fileUri());
  }

  private List<LockInfo> taken() {
    return Sandbox.taken(box.fileUri());
  }
}
