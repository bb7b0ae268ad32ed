/** The {@code file:} backend. */
@NullMarked
package dev.locksmith.file;

import org.jspecify.annotations.NullMarked;
