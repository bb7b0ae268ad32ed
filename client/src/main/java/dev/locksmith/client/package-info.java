/**
 * Clients of the lock server beside {@link dev.locksmith.Locks}: the classic one, and cluster
 * commands.
 */
@NullMarked
package dev.locksmith.client;

import org.jspecify.annotations.NullMarked;
