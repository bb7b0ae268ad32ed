package dev.locksmith.server.node;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A session's claims on names that its logged scope has yet to cover. Those of one name wait for
 * the same entry and enter the table together, so that a later one cannot overtake them.
 */
final class ClaimsAwaitingScope {
  private final Map<String, Set<SessionClaim>> byName = new HashMap<>();

  boolean has(String name) {
    return !byName.isEmpty() && byName.containsKey(name);
  }

  /** If the claim is the first of its name, the caller must {@link #take} that name later. */
  boolean addAndIsFirst(SessionClaim claim) {
    boolean first = !has(claim.name);
    byName.computeIfAbsent(claim.name, name -> new LinkedHashSet<>()).add(claim);
    return first;
  }

  void remove(SessionClaim claim) {
    Set<SessionClaim> claims = byName.isEmpty() ? null : byName.get(claim.name);
    if (claims != null) {
      claims.remove(claim);
    }
  }

  /** Ends the name's wait, and returns its claims in order of arrival. */
  Set<SessionClaim> take(String name) {
    return Objects.requireNonNull(byName.remove(name));
  }
}
