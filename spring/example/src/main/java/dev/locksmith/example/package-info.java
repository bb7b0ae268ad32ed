/** An application that is meant to be started several times. */
@NullMarked
package dev.locksmith.example;

import org.jspecify.annotations.NullMarked;
