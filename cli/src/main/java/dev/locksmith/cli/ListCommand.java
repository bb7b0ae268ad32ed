package dev.locksmith.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.LockNames;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Table;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.support.DerivedNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl list}. */
@Command(
    customSynopsis = "locksmithctl list [OPTION...] [NAME]",
    description = "Show the locks that are taken: all, or those whose names start with NAME.")
final class ListCommand implements Callable<Integer> {
  private final BackendOption backend;
  private final List<String> afterDashes;

  @Parameters(paramLabel = "NAME", hidden = true)
  private List<String> prefixes = new ArrayList<>();

  @Option(names = "--json", description = "Print an array of objects.")
  private boolean json;

  @Option(names = "--exact", description = "Show only the lock NAME itself.")
  private boolean exact;

  ListCommand(BackendOption backend, List<String> afterDashes) {
    this.backend = backend;
    this.afterDashes = afterDashes;
  }

  @Override
  public Integer call() throws IOException {
    String prefix = prefix();
    if (exact && prefix.isEmpty()) {
      throw Failure.usage("--exact needs a lock name");
    }
    List<LockInfo> taken;
    try (Locks locks = backend.builder().build()) {
      taken = exact ? grantsOf(locks, prefix) : locks.list(prefix);
    }
    if (json) {
      printJson(taken, Program.OUT);
    } else {
      Table.ofGrants(taken).print(Program.OUT);
    }
    return ExitStatus.OK;
  }

  /**
   * Most stores keep a semaphore's permits under names of their own, which only a listing finds.
   */
  static List<LockInfo> grantsOf(Locks locks, String name) {
    List<LockInfo> holders = locks.holders(name);
    String stem = DerivedNames.stem(name);
    return holders.isEmpty()
        ? locks.list(stem + "@").stream().filter(grant -> grant.name().equals(stem)).toList()
        : holders;
  }

  private String prefix() {
    for (String word : prefixes) {
      // Listing the default backend for a URI that lacks its -b would show every lock as free.
      if (word.contains("://") || word.equals("file:") || word.equals("memory:")) {
        throw Failure.usage(
            "%s looks like a backend: put -b before it, or -- if it is a prefix"
                .formatted(word.replaceFirst("(?s)://.*", "://...")));
      }
    }
    prefixes.addAll(afterDashes);
    if (prefixes.size() > 1) {
      throw Failure.usage("list takes at most one prefix (see --help)");
    }
    return prefixes.isEmpty() || prefixes.get(0).isEmpty() ? "" : LockNames.check(prefixes.get(0));
  }

  static void printJson(List<LockInfo> taken, PrintWriter out) throws IOException {
    try (JsonGenerator json = Json.generator(out)) {
      json.writeStartArray();
      for (LockInfo lock : taken) {
        json.writeStartObject();
        json.writeStringField("name", lock.name());
        json.writeStringField("mode", Wording.word(lock.mode()));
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
}
