package dev.locksmith.engine;

import dev.locksmith.LockListener;
import dev.locksmith.engine.acquire.Terms;
import dev.locksmith.engine.job.JobClient;
import dev.locksmith.engine.steps.NamePrefix;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all the locks and jobs of one client share. */
record EngineClient(
    JobClient jobs,
    JavaLock.Holders javaLockHolders,
    NamePrefix prefix,
    @Nullable LockListener listener) {

  /**
   * Begins a caller's call.
   *
   * @param name the whole name of what was asked for
   * @param locks the whole names of the locks that it takes
   */
  Answers answersTo(String name, LockListener.Use use, List<String> locks, Terms terms) {
    return new Answers(
        jobs.time(),
        failure -> jobs.acquirer().explain(failure, locks, terms),
        Hearing.begin(listener, prefix.shown(name), use));
  }
}
