/** The lock server: its command, and its parts put together. */
@NullMarked
package dev.locksmith.server;

import org.jspecify.annotations.NullMarked;
