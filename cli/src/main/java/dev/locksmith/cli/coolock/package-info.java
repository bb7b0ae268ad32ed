/** The coolock command, with the options, files and log of the Python tool of that name. */
@NullMarked
package dev.locksmith.cli.coolock;

import org.jspecify.annotations.NullMarked;
