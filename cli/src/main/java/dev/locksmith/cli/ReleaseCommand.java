package dev.locksmith.cli;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl release}. */
@Command(
    customSynopsis = "locksmithctl release [OPTION...] NAME --token N",
    description = {
      "End the grant that acquire took, and no other.",
      "The status is 76 if it has already ended, and so may not have covered the work."
    })
final class ReleaseCommand implements Callable<Integer> {
  private final BackendOption backend;
  private final List<String> afterDashes;

  @Parameters(paramLabel = "NAME", hidden = true)
  private List<String> names = new ArrayList<>();

  @Option(names = "--token", paramLabel = "N", description = "The number that acquire printed.")
  private String token = "";

  ReleaseCommand(BackendOption backend, List<String> afterDashes) {
    this.backend = backend;
    this.afterDashes = afterDashes;
  }

  @Override
  public Integer call() throws InterruptedException {
    String name = OneLock.named("release", names, afterDashes);
    long granted = OneLock.token(token);
    try (Locks locks = backend.builder().build()) {
      if (!locks.revoke(name, granted)) {
        throw new Failure(
            ExitStatus.LOST,
            ("lock %s has no grant with token %s: its time ran out, it was released or evicted, or"
                    + " the store lost it")
                .formatted(Text.quoted(name), granted));
      }
    }
    return ExitStatus.OK;
  }
}
