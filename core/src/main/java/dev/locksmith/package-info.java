/** Locks for processes on one host or across a fleet. Start at {@link dev.locksmith.Locks}. */
@NullMarked
package dev.locksmith;

import org.jspecify.annotations.NullMarked;
