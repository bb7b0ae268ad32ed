/** Who holds and who awaits each name. Pure: no sessions, time or I/O. */
@NullMarked
package dev.locksmith.server.table;

import org.jspecify.annotations.NullMarked;
