/** The lease engine: waiting, renewal, deadlines, retries and holds, for every backend. */
@NullMarked
package dev.locksmith.engine;

import org.jspecify.annotations.NullMarked;
