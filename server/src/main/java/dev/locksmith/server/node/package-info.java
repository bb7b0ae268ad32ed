/** One member's sessions and recovery. Pure: events and time go in, effects come out. */
@NullMarked
package dev.locksmith.server.node;

import org.jspecify.annotations.NullMarked;
