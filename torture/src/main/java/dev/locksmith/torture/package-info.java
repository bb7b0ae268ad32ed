/** The command behind {@code scripts/torture}. docs/torture.md gives the method. */
@NullMarked
package dev.locksmith.torture;

import org.jspecify.annotations.NullMarked;
