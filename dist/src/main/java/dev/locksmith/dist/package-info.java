/** What the build runs to finish the distribution. None of it is shipped. */
@NullMarked
package dev.locksmith.dist;

import org.jspecify.annotations.NullMarked;
