import org.jspecify.annotations.NullMarked;

/** A lock provider for ShedLock. */
@NullMarked
module dev.locksmith.shedlock {
  requires transitive dev.locksmith;
  requires transitive net.javacrumbs.shedlock.core;
  requires static org.jspecify;

  exports dev.locksmith.shedlock;
}
