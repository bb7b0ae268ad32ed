package dev.locksmith.cli.ui;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.JobInfo;
import dev.locksmith.JobInfo.State;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.cli.ui.DashboardSite.PageRequest;
import dev.locksmith.cli.ui.DashboardSite.PageResponse;
import dev.locksmith.cli.ui.DashboardSite.Powers;
import dev.locksmith.spi.StoreException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the page is sent about jobs, and what that costs the store. */
class JobsViewTest {
  private static final Schedule SELDOM = Schedule.everyMonths(60);
  private static final Pattern SHOWN_NAME = Pattern.compile("\"shownName\":\"([^\"]*)\"");

  /** Has markers of firings, as a scheduler's task does. */
  private static final class MailTask implements Schedule {
    @Override
    public String text() {
      return "seldom";
    }

    @Override
    public Period periodAt(Instant time, ZoneId zone) {
      Period period = SELDOM.periodAt(time, zone);
      return new Period("Mail.send", period.label(), period.start(), period.end());
    }
  }

  private final Queue<String> calls = new ConcurrentLinkedQueue<>();
  @AutoClose private DashboardSite site;
  @AutoClose private Locks locks;

  @BeforeEach
  void connect(@TempDir Path folder) {
    locks = Locks.builder("file://" + folder).owner("web-1").build();
  }

  @Test
  void noDerivedNameIsShownInEitherView() throws Exception {
    String longName = "n".repeat(200);
    String shortened = "n".repeat(30) + "…";
    for (String name : List.of("report", longName, longName + "-forgotten")) {
      locks.job(name, SELDOM).run(attempt -> {});
    }
    locks.forgetJob(longName + "-forgotten");
    locks.job("mail", new MailTask()).run(attempt -> {});
    locks.forgetJob("mail");
    var unused = locks.semaphore(longName + "-permits", 2).acquire();
    open("file:", locks::jobs);

    assertThat(shownNames(view("locks", "name", json -> json.contains("rows"))))
        .containsExactly(shortened);
    assertThat(shownNames(view("jobs", "name", json -> json.contains("\"jobs\":4"))))
        .containsExactly("mail/Mail.send", longName, shortened, "report");
  }

  @Test
  void withoutRecordsTheMarkersTellWhereAndWhenRunsBegan() throws Exception {
    locks.job("report", SELDOM).run(attempt -> {});
    open(
        "redlock://a,b,c",
        () -> {
          Exception step =
              new LockUnavailableException("none", StoreException.refusal("none", null));
          throw new LockUnavailableException("no records", step);
        });

    assertThat(view("jobs", "state", json -> json.contains("report")))
        .contains("\"failure\":null", "\"recordsRefusal\":\"no records\"")
        .contains("\"state\":\"unrecorded\"", "\"owner\":\"web-1\"")
        .doesNotContain("\"ok\"", "\"trouble\"");
    assertThat(calls).doesNotContain("history");
  }

  @Test
  void tenThousandJobsCostOneListingAndTheRunsOfOnePageWithTroubleFirst() {
    List<JobInfo> many =
        IntStream.range(10_000, 20_000)
            .mapToObj(
                n -> {
                  State state = n == 19_999 ? State.DIED : n == 15_000 ? State.OVERDUE : State.OK;
                  return new JobInfo("job" + n, "1d", UTC, state, Optional.empty(), Instant.EPOCH);
                })
            .toList();
    open("dynamodb://table", () -> many);

    String json = view("jobs", "state", all -> all.split("\"runs\"", -1).length == 26);
    assertThat(shownNames(json)).hasSize(25).startsWith("job19999", "job15000", "job10000");
    assertThat(json).hasSizeLessThan(10_000).contains("\"trouble\":2");
    assertThat(calls).containsOnlyOnce("jobs").filteredOn("history"::equals).hasSize(25);
  }

  @Test
  void aRerunThatWasConfirmedForAnotherPeriodChangesNothing() throws Exception {
    locks.job("report", SELDOM).run(attempt -> {});
    open("file:", locks::jobs);

    assertThat(send("POST", "reset", "name=report&nextDue=1").status()).isEqualTo(409);
    assertThat(calls).contains("jobInfo").doesNotContain("resetJob");
  }

  /** Shows the real store under another URI and with other jobs, and notes each call. */
  private void open(String uri, Supplier<List<JobInfo>> jobs) {
    Object noting =
        Proxy.newProxyInstance(
            Locks.class.getClassLoader(),
            new Class<?>[] {Locks.class},
            (proxy, method, arguments) -> {
              calls.add(method.getName());
              return method.getName().equals("jobs") ? jobs.get() : method.invoke(locks, arguments);
            });
    site = new DashboardSite((Locks) noting, uri, "", Powers.EVICT);
  }

  private String view(String name, String order, Predicate<String> loaded) {
    String query = "view=%s&search=&offset=0&order=%s".formatted(name, order);
    return await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(25))
        .until(() -> send("GET", "state", query).body(), loaded);
  }

  private PageResponse send(String method, String call, String query) {
    return site.answer(new PageRequest(method, "api/" + call, query, true)).join();
  }

  private static List<String> shownNames(String json) {
    return SHOWN_NAME.matcher(json).results().map(found -> found.group(1)).toList();
  }
}
