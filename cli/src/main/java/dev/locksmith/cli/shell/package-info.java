/** The interactive shell of locksmithctl. */
@NullMarked
package dev.locksmith.cli.shell;

import org.jspecify.annotations.NullMarked;
