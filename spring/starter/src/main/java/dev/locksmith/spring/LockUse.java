package dev.locksmith.spring;

import dev.locksmith.LockException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What keeps the locks of one run taken: a count on each {@link LockedCall} that has some of them.
 * It is filled as the run begins, and left once.
 */
final class LockUse {
  private final List<LockedCall> onThread = new ArrayList<>();
  private final List<LockedCall> offThread = new ArrayList<>();

  /** Takes over a {@link LockedCall#enter} of this thread. */
  void entered(LockedCall call) {
    onThread.add(call);
  }

  /** Takes over a {@link LockedCall#futureBegan}. */
  void kept(LockedCall call) {
    offThread.add(call);
  }

  /** Returns false if the call's lock has been released. */
  boolean tryKeep(LockedCall call) {
    return offThread.contains(call) || (call.tryKeep() && offThread.add(call));
  }

  List<LockedCall> calls() {
    return Stream.concat(onThread.stream(), offThread.stream()).distinct().toList();
  }

  /** Returns a second use by the same thread. This one must not have been left. */
  LockUse again() {
    LockUse second = new LockUse();
    onThread.forEach(LockedCall::enter);
    onThread.forEach(second::entered);
    offThread.forEach(second::tryKeep);
    return second;
  }

  /** Returns a use that any thread may leave, of those locks that are still taken. */
  LockUse forAnyThread() {
    LockUse second = new LockUse();
    calls().forEach(second::tryKeep);
    return second;
  }

  /** Releases each lock that nothing else uses, and then throws if one of those was lost. */
  void leave() {
    List<Runnable> steps = new ArrayList<>();
    offThread.forEach(call -> steps.add(call::futureEnded));
    onThread.forEach(call -> steps.add(call::leave));
    LockException loss = null;
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (LockException e) {
        loss = e;
      }
    }
    if (loss != null) {
      throw loss;
    }
  }
}
