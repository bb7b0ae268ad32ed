/** Builds the container image. */
@NullMarked
package dev.locksmith.deploy;

import org.jspecify.annotations.NullMarked;
