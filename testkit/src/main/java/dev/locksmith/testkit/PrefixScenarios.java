package dev.locksmith.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.JobInfo;
import dev.locksmith.JobResult;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.Schedule;
import dev.locksmith.testkit.Scenario.Need;
import dev.locksmith.testkit.Scenario.Pace;
import java.util.List;

/** Environments that share a store. */
final class PrefixScenarios extends Stage {
  /** The last is the first to a store that folds letter case, or reads {@code _} as a wildcard. */
  private List<Locks> environments() {
    return List.of(under(name + "a_"), under(name + "a_2"), under(name + "Ax"));
  }

  private Locks under(String prefix) {
    return connect(Locks.builder(backend.uri()).ttl(LONG_TTL).prefix(prefix));
  }

  @Scenario(pace = Pace.LENGTHY)
  void environmentsNeitherTakeNorSeeEachOthersLocks() {
    List<Locks> all = environments();
    List<Lease> leases = all.stream().map(locks -> take(locks.lock("billing"))).toList();
    if (!backend.has(Backend.Trait.CANNOT_LIST)) {
      assertThat(all.get(0).list()).extracting(LockInfo::name).containsExactly("billing");
    }
    leases.get(0).close();
    assertThat(all.get(0).holders("billing")).isEmpty();
    assertThat(all.get(1).holders("billing")).hasSize(1);
  }

  @Scenario(pace = Pace.LENGTHY, needs = Need.RECORDS)
  void eachEnvironmentRunsItsOwnJob() throws Exception {
    List<Locks> all = environments();
    for (Locks locks : all) {
      assertThat(locks.job("billing", Schedule.every(HOUR)).run(attempt -> {}))
          .isEqualTo(JobResult.RAN);
    }
    assertThat(all.get(0).history("billing")).hasSize(1);
    if (!backend.has(Backend.Trait.CANNOT_LIST)) {
      assertThat(all.get(0).jobs()).extracting(JobInfo::name).containsExactly("billing");
    }
  }
}
