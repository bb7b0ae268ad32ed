/** The client's side of a session. Pure: events and time go in, effects come out. */
@NullMarked
package dev.locksmith.client.session;

import org.jspecify.annotations.NullMarked;
