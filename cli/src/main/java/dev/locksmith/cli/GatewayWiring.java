package dev.locksmith.cli;

import dev.locksmith.JobInfo;
import dev.locksmith.JobRun;
import dev.locksmith.LockInfo;
import dev.locksmith.Schedule;
import dev.locksmith.cli.ui.DashboardSite;
import dev.locksmith.cli.ui.DashboardSite.PageRequest;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import dev.locksmith.cron.Crontab;
import dev.locksmith.gateway.CommandForms;
import dev.locksmith.gateway.GatewaySettings;
import dev.locksmith.gateway.HttpGateway;
import dev.locksmith.gateway.MountedSite;
import dev.locksmith.gateway.WebAnswer;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Gives the gateway the other commands' forms, and the dashboard. */
final class GatewayWiring implements CommandForms {
  private record MountedDashboard(DashboardSite site) implements MountedSite {
    @Override
    public CompletableFuture<WebAnswer> answer(
        String method, String path, String query, boolean authorized) {
      return site.answer(new PageRequest(method, path, query, authorized))
          .thenApply(page -> new WebAnswer(page.status(), page.headers(), page.body()));
    }

    @Override
    public void close() {
      site.close();
    }
  }

  private GatewayWiring() {}

  static HttpGateway open(GatewaySettings settings, boolean allowsEvicting, Consumer<String> log) {
    Powers powers = allowsEvicting ? Powers.EVICT : Powers.READ_ONLY;
    return new HttpGateway(
        settings,
        new GatewayWiring(),
        locks ->
            new MountedDashboard(
                new DashboardSite(locks, settings.backend(), settings.prefix(), powers)),
        line -> log.accept(Text.printable(line)));
  }

  @Override
  public Schedule period(String text) {
    return ScheduleOptions.parsePeriod(text);
  }

  @Override
  public Schedule cron(String expression) {
    return Crontab.schedule(expression);
  }

  @Override
  public void writeLocks(List<LockInfo> locks, PrintWriter out) throws IOException {
    ListCommand.printJson(locks, out);
  }

  @Override
  public void writeJobs(List<JobInfo> jobs, PrintWriter out) throws IOException {
    new JobListings(out, true).printJobs(jobs);
  }

  @Override
  public void writeRuns(List<JobRun> runs, PrintWriter out) throws IOException {
    new JobListings(out, true).printRuns(runs, ZoneOffset.UTC);
  }

  @Override
  public void writeJobMetrics(List<JobInfo> jobs, PrintWriter out) {
    new JobMetrics(out, false).print(jobs, Instant.now());
  }

  @Override
  public void writeUnreadJobMetrics(PrintWriter out) {
    new JobMetrics(out, false).printUnread(Instant.now());
  }
}
