package dev.locksmith.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.bench.load.Driver;
import dev.locksmith.bench.load.Sample;
import dev.locksmith.bench.load.Worker;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The contenders of one batch and their servers. All stay up, idle, between their rounds. */
final class Fleet implements AutoCloseable {
  /** For connecting and filling a table, beyond the round itself. */
  private static final int PATIENCE_SECONDS = 120;

  private static final String OUR_JARS = "dist/target/locksmith/lib/*";

  /** The distribution also has Logback, which would print every driver's debug lines. */
  private static final List<String> NO_LOGS =
      List.of(
          "-Dslf4j.provider=org.slf4j.nop.NOPServiceProvider", "-Dslf4j.internal.verbosity=WARN");

  private final Children children = new Children();
  private final Servers servers = new Servers(children);
  private final Map<Contender, List<?>> arguments = new EnumMap<>(Contender.class);
  private final Map<Contender, Process> workers = new EnumMap<>(Contender.class);
  private final Map<Trial, Process> warmedOn = new HashMap<>();
  private final Plan plan;
  private final Lineup lineup;

  Fleet(Plan plan) throws IOException {
    this.plan = plan;
    lineup = new Lineup(plan, children, servers);
  }

  /** Starts its servers, unless they are running. */
  void start(Contender contender) throws IOException, InterruptedException {
    if (!arguments.containsKey(contender)) {
      arguments.put(contender, lineup.arguments(contender));
    }
  }

  void warm(Trial trial, double mostSeconds) throws Exception {
    var unused = order(Worker.WARM, trial, mostSeconds);
    warmedOn.put(trial, worker(trial.contender()));
  }

  /** Times one round. A JVM that replaces a failed one is warmed first. */
  Sample run(Trial trial) throws Exception {
    if (!worker(trial.contender()).equals(warmedOn.get(trial))) {
      warm(trial, plan.warmUp);
    }
    return order(Worker.TIME, trial, Math.max(plan.seconds, trial.shape().leastSeconds));
  }

  private Sample order(String verb, Trial trial, double seconds) throws Exception {
    Process worker = worker(trial.contender());
    String order = verb + " " + trial.shape().name() + " " + Math.round(seconds * 1000) + "\n";
    worker.outputWriter(UTF_8).append(order).flush();
    BufferedReader output = worker.inputReader(UTF_8);
    Optional<String> answer =
        CompletableFuture.supplyAsync(
                () -> output.lines().filter(line -> line.startsWith(Worker.ANSWER)).findFirst())
            .completeOnTimeout(
                Optional.empty(), PATIENCE_SECONDS + (long) seconds, TimeUnit.SECONDS)
            .get();
    if (answer.isEmpty()) {
      workers.remove(trial.contender());
      worker.destroyForcibly();
      throw new IOException("its JVM failed or hung");
    }
    return Sample.parse(answer.get().substring(Worker.ANSWER.length()));
  }

  /** Compares two servers that have done the same work, but for the locks that they hold. */
  double heapBytesPerLock() throws IOException, InterruptedException {
    long extra =
        servers.own(Contender.MANY_HELD).liveHeap() - servers.own(Contender.FEW_HELD).liveHeap();
    return (double) extra / (plan.held - Plan.FEW_HELD) - Driver.HELD_NAME_BYTES;
  }

  private Process worker(Contender contender) throws IOException {
    Process worker = workers.get(contender);
    if (worker == null) {
      List<String> command = new ArrayList<>(List.of(Children.jdkTool("java")));
      String classPath = System.getProperty("java.class.path");
      if (contender.isOurs()) {
        command.addAll(NO_LOGS);
        command.addAll(plan.clientOptions);
        // The backends come from the distribution, with its drivers and not the peers'.
        classPath = OUR_JARS + File.pathSeparator + classPath;
      }
      command.addAll(List.of("-cp", classPath, Worker.class.getName()));
      Objects.requireNonNull(arguments.get(contender)).forEach(word -> command.add("" + word));
      worker =
          children.start(
              new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT));
      workers.put(contender, worker);
    }
    return worker;
  }

  @Override
  public void close() {
    children.close();
    servers.close();
  }
}
