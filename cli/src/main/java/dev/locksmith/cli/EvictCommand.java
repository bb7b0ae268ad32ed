package dev.locksmith.cli;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Program;
import dev.locksmith.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl evict}. */
@Command(
    customSynopsis = "locksmithctl evict [OPTION...] NAME",
    description = {
      "Take a lock away from its holder, and end its timed hold and its job's periods.",
      "It returns when the holder has let go or its ttl has passed, so there are never two."
    })
final class EvictCommand implements Callable<Integer> {
  private final BackendOption backend;
  private final List<String> afterDashes;

  @Parameters(paramLabel = "NAME", hidden = true)
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--token",
      paramLabel = "N",
      description = "Evict only if the grant with this token still stands.")
  private @Nullable String token;

  EvictCommand(BackendOption backend, List<String> afterDashes) {
    this.backend = backend;
    this.afterDashes = afterDashes;
  }

  @Override
  public Integer call() throws InterruptedException {
    String name = OneLock.named("evict", names, afterDashes);
    Long named = token == null ? null : OneLock.token(token);
    try (Locks locks = backend.builder().build()) {
      boolean evicted = named == null ? locks.evict(name) : locks.evict(name, named);
      String otherwise =
          named == null
              ? " was not taken"
              : " has no grant with token " + named + ", so nothing was evicted";
      Program.OUT.println("lock " + Text.quoted(name) + (evicted ? " was evicted" : otherwise));
    }
    return ExitStatus.OK;
  }
}
