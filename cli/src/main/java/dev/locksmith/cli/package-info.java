/** The locksmithctl command: one class for each subcommand. */
@NullMarked
package dev.locksmith.cli;

import org.jspecify.annotations.NullMarked;
