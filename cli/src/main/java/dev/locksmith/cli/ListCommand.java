package dev.locksmith.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Durations;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code locksmithctl list}. */
@Command(description = "Show every lock that is taken.")
final class ListCommand implements Callable<Integer> {
  private final Backend backend;

  @Option(names = "--json", description = "Print an array of objects.")
  private boolean json;

  ListCommand(Backend backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws IOException {
    List<LockInfo> taken;
    try (Locks locks = Locks.connect(backend.uri())) {
      taken = locks.list();
    }
    if (json) {
      printJson(taken, Program.OUT);
    } else {
      printTable(taken, Program.OUT);
    }
    return ExitStatus.OK;
  }

  static void printTable(List<LockInfo> taken, PrintWriter out) {
    Table table = new Table("NAME", "MODE", "OWNER", "TOKEN", "AGE", "HOLD", "WAITERS");
    for (LockInfo lock : taken) {
      table.add(
          lock.name(),
          mode(lock),
          lock.owner(),
          lock.token() == 0 ? "-" : Long.toString(lock.token()),
          Durations.format(lock.age()),
          lock.timedHold().isZero() ? "-" : Durations.format(lock.timedHold()),
          lock.waiters().isEmpty() ? "-" : Integer.toString(lock.waiters().getAsInt()));
    }
    table.print(out);
  }

  static void printJson(List<LockInfo> taken, PrintWriter out) throws IOException {
    try (JsonGenerator json = Json.generator(out)) {
      json.writeStartArray();
      for (LockInfo lock : taken) {
        json.writeStartObject();
        json.writeStringField("name", lock.name());
        json.writeStringField("mode", mode(lock));
        json.writeStringField("owner", lock.owner());
        json.writeNumberField("token", lock.token());
        json.writeNumberField("ageMillis", lock.age().toMillis());
        json.writeNumberField("timedHoldMillis", lock.timedHold().toMillis());
        if (lock.waiters().isPresent()) {
          json.writeNumberField("waiters", lock.waiters().getAsInt());
        } else {
          json.writeNullField("waiters");
        }
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    out.println();
  }

  private static String mode(LockInfo lock) {
    return lock.mode().name().toLowerCase(Locale.ROOT);
  }
}
