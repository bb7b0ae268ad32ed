/** The {@code memory:} backend. */
@NullMarked
package dev.locksmith.memory;

import org.jspecify.annotations.NullMarked;
