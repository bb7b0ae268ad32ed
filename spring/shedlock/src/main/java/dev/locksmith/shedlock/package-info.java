/** Runs ShedLock's tasks under Locksmith's locks. */
@NullMarked
package dev.locksmith.shedlock;

import org.jspecify.annotations.NullMarked;
