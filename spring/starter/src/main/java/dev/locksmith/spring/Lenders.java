package dev.locksmith.spring;

import dev.locksmith.spring.method.LockMode;
import dev.locksmith.spring.method.LockRequest;
import dev.locksmith.support.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The runs that a call is part of. It borrows the locks that they hold, since it would wait for
 * those for ever.
 *
 * @param runs the outermost first
 */
record Lenders(List<MethodRun> runs) {
  private record Lender(MethodRun run, LockedCall call) {}

  /** Refuses a nested call that could neither use the lock that is held nor ever get its own. */
  static void requireCovered(String name, LockMode held, LockMode wanted) {
    if (!held.covers(wanted)) {
      throw new IllegalStateException(
          "%s is held here as %s, so a nested call cannot take it as %s"
              .formatted(Text.quoted(name), held, wanted));
    }
  }

  /** Prefers the innermost run that asked for the name to one whose set merely includes it. */
  private @Nullable Lender of(String name, LockMode wanted) {
    Lender found = null;
    for (MethodRun run : runs) {
      LockedCall call = run.callFor(name);
      if (call != null && (found == null || run.request.names().contains(name))) {
        found = new Lender(run, call);
      }
    }
    if (found != null) {
      requireCovered(name, found.call.request.mode(), wanted);
    }
    return found;
  }

  /**
   * Lines a call up behind others that borrow the same locks.
   *
   * @param otherwise where to line up for a name that no run holds, if anywhere
   */
  SiblingTurns.Place lineUp(LockRequest request, @Nullable SiblingTurns otherwise) {
    Map<String, SiblingTurns> holders = new HashMap<>();
    for (String name : request.names()) {
      Lender lender = of(name, request.mode());
      if (lender != null && !lender.call.request.mode().shared()) {
        holders.put(name, lender.run.turns);
      } else if (lender == null && otherwise != null) {
        holders.put(name, otherwise);
      }
    }
    return SiblingTurns.join(holders);
  }

  /** Adds what the runs hold to the use, and returns the request for the rest. */
  LockRequest lendTo(LockUse use, LockRequest request) {
    List<String> rest = new ArrayList<>();
    for (String name : request.names()) {
      Lender lender = of(name, request.mode());
      if (lender == null || !use.tryKeep(lender.call)) {
        rest.add(name);
      }
    }
    return request.only(rest);
  }
}
