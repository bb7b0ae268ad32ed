package dev.locksmith.testkit;

import dev.locksmith.Locks;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The tests that every backend must pass. Extend it, start a real store, and describe it:
 *
 * <pre>{@code
 * class AcmeContractTest extends BackendContract {
 *   protected Backend backend() {
 *     return Backend.at(server.port(), address -> "acme://" + address)
 *         .deletingLocksBy(name -> admin.delete("locks/" + name))
 *         .restartingBy(server::restart);
 *   }
 * }
 * }</pre>
 *
 * <p>Scenarios run side by side on separate names, with up to a hundred clients. One that does not
 * apply to the backend is left out, not skipped. The system property {@code contract} picks
 * scenarios by a regular expression, as in {@code -Dcontract=Eviction}.
 */
public abstract class BackendContract {
  private static final List<Class<? extends Stage>> TOPICS =
      List.of(
          ExclusionScenarios.class,
          WaitingScenarios.class,
          CrowdScenarios.class,
          LossScenarios.class,
          OutageScenarios.class,
          CutReplyScenarios.class,
          ProcessScenarios.class,
          TimedHoldScenarios.class,
          FailedHoldScenarios.class,
          EvictionScenarios.class,
          SharedLockScenarios.class,
          SemaphoreScenarios.class,
          LockAllScenarios.class,
          RecordScenarios.class,
          JobScenarios.class,
          PrefixScenarios.class,
          StepScenarios.class,
          ResourceScenarios.class);

  /** Makes the suite. */
  protected BackendContract() {}

  /** Describes the store, which must be running. It is called once. */
  protected abstract Backend backend() throws Exception;

  @TestFactory
  final Stream<DynamicTest> contract() throws Exception {
    Backend backend = backend();
    // A store that has only just started may grant nothing for a while.
    try (Locks locks = Locks.connect(backend.uri())) {
      locks.lock("warm-up").tryAcquire(Stage.EVENTUALLY).orElseThrow().close();
    }
    return ScenarioRun.startAll(TOPICS, backend, System.getProperty("contract", "")).stream()
        .map(run -> DynamicTest.dynamicTest(run.name(), run::awaitSuccess));
  }
}
