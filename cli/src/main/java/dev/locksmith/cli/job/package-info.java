/**
 * Runs a job under a lock, with the scripts in src/main/sh. Start at {@link
 * dev.locksmith.cli.job.Wrapper}.
 */
@NullMarked
package dev.locksmith.cli.job;

import org.jspecify.annotations.NullMarked;
