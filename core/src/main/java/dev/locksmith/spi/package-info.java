/** What a backend implements. Start at {@link dev.locksmith.spi.BlockingStore}. */
@NullMarked
package dev.locksmith.spi;

import org.jspecify.annotations.NullMarked;
