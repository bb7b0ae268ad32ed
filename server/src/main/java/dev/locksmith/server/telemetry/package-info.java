/** Logs and metrics. */
@NullMarked
package dev.locksmith.server.telemetry;

import org.jspecify.annotations.NullMarked;
