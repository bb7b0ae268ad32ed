/** The replicated log, on Apache Ratis, and the data folder. */
@NullMarked
package dev.locksmith.server.raft;

import org.jspecify.annotations.NullMarked;
