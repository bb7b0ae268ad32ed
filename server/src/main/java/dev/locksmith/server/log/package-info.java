/** What the replicated log holds, and its stored format. Pure. */
@NullMarked
package dev.locksmith.server.log;

import org.jspecify.annotations.NullMarked;
