/** Locks on etcd: by URI, or through {@link dev.locksmith.etcd.EtcdLocks}. */
@NullMarked
package dev.locksmith.etcd;

import org.jspecify.annotations.NullMarked;
