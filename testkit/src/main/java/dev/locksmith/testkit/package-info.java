/** Test support. Authors of backends start at {@link dev.locksmith.testkit.BackendContract}. */
@NullMarked
package dev.locksmith.testkit;

import org.jspecify.annotations.NullMarked;
