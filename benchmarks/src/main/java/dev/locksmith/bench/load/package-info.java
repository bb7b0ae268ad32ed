/** What runs inside a contender's own JVM. */
@NullMarked
package dev.locksmith.bench.load;

import org.jspecify.annotations.NullMarked;
