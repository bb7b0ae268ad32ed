package dev.locksmith.cli;

import dev.locksmith.Locks;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.ui.Dashboard;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code locksmithctl ui}. */
@Command(
    description = "Serve this host a live page of the jobs and locks, and print its secret link.")
final class UiCommand implements Callable<Integer> {
  private final BackendOption backend;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: any free port.")
  private int port;

  @Option(names = "--read-only", description = "Let the page change nothing.")
  private boolean readOnly;

  UiCommand(BackendOption backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (port < 0 || port > 65535) {
      throw Failure.usage("--port must be from 0 to 65535");
    }
    String uri = backend.uri();
    try (Locks locks = backend.builder().build();
        Dashboard dashboard =
            Dashboard.open(
                locks, uri, backend.prefix(), port, readOnly ? Powers.READ_ONLY : Powers.EVICT)) {
      // Starting a browser would show the secret to every user, in the list of processes.
      Program.OUT.println(dashboard.link());
      Program.tell(
          "open this link, and keep it to yourself%s. Ctrl-C stops."
              .formatted(readOnly ? "" : ": it can evict"));
      Thread.sleep(Long.MAX_VALUE);
    }
    return ExitStatus.OK;
  }
}
