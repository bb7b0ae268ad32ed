/** Starts the servers and contenders, interleaves their rounds, and reports. */
@NullMarked
package dev.locksmith.bench;

import org.jspecify.annotations.NullMarked;
