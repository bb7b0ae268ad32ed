package dev.locksmith.torture.rig;

import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.ScratchFiles;
import dev.locksmith.torture.history.HistoryVerdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.BiFunction;

/**
 * One run, from the start of its servers to the verdict.
 *
 * @param passed whether it went to its end without a violation
 * @param report its summary in one line, and after a failure the details
 */
public record TortureRun(boolean passed, String report) {
  private interface Ordeal {
    /** Returns what it has to add to the summary. */
    String strike(Rig rig) throws InterruptedException;
  }

  /** Strikes a store and its clients with faults of all kinds. */
  public static TortureRun withFaults(TorturedStore store, int faults, long seed)
      throws IOException, InterruptedException {
    return run(
        store.toString(),
        seed,
        (links, folder) -> new Subjects(links, folder).of(store),
        rig -> {
          new FaultRounds(rig).strike(faults);
          return "";
        });
  }

  /** Kills our server's leader, and times the failovers. */
  public static TortureRun withLeaderKills(int kills, long seed)
      throws IOException, InterruptedException {
    return run(
        "leader-kills",
        seed,
        (links, folder) -> LeaderKills.subject(links),
        rig -> new LeaderKills(rig).strike(kills));
  }

  private static TortureRun run(
      String name, long seed, BiFunction<Links, Path, Subject> setUp, Ordeal ordeal)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("locksmith-torture-" + name + "-");
    try (Links links = new Links();
        EventLog log = new EventLog(folder.resolve("history"))) {
      Rig rig = new Rig(setUp.apply(links, folder), links, log, new Random(seed));
      // A frozen client would not notice that the rig has gone.
      Runtime.getRuntime().addShutdownHook(new Thread(rig::killClients));
      try (Ensemble closedLast = rig.subject.ensemble) {
        String title = "%s (%s), seed %d: ".formatted(name, rig.subject.description, seed);
        return judge(rig, folder, title, ordeal);
      }
    }
  }

  private static TortureRun judge(Rig rig, Path folder, String title, Ordeal ordeal)
      throws InterruptedException {
    String figures = "";
    String breakdown = "";
    try {
      rig.start(folder);
      figures = ordeal.strike(rig);
      rig.finish();
    } catch (RuntimeException e) {
      breakdown = "; BROKE OFF: " + e;
    } finally {
      rig.killClients();
    }
    HistoryVerdict verdict = new HistoryVerdict(rig.log.after(0));
    String summary = title + verdict.summary() + figures + breakdown;
    if (verdict.isClean() && breakdown.isEmpty()) {
      ScratchFiles.delete(folder);
      return new TortureRun(true, summary);
    }
    // A server that did not start is closed already, and its log is in the report.
    rig.servers().stream()
        .filter(server -> Files.exists(server.dir()))
        .forEach(
            server -> ScratchFiles.write(folder.resolve(server.port() + ".log"), server.log()));
    return new TortureRun(
        false, summary + "\n" + verdict.details() + "The history and the logs are in " + folder);
  }
}
