/** Small programs that use Locksmith, one to a file. examples/run starts them. */
@NullMarked
package dev.locksmith.examples;

import org.jspecify.annotations.NullMarked;
