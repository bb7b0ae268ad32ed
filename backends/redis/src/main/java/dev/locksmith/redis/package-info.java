/** The Redis backends. Connect by URI, or through {@link dev.locksmith.redis.RedisLocks}. */
@NullMarked
package dev.locksmith.redis;

import org.jspecify.annotations.NullMarked;
