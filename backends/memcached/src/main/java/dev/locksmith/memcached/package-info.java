/**
 * The memcached backend. Connect by URI, or through {@link dev.locksmith.memcached.MemcachedLocks}.
 */
@NullMarked
package dev.locksmith.memcached;

import org.jspecify.annotations.NullMarked;
