/** Locks on Consul: by URI, or through {@link dev.locksmith.consul.ConsulLocks}. */
@NullMarked
package dev.locksmith.consul;

import org.jspecify.annotations.NullMarked;
