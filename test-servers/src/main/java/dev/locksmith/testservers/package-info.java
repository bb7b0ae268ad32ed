/** Real stores for this project's tests. Start at {@link dev.locksmith.testservers.StoreServer}. */
@NullMarked
package dev.locksmith.testservers;

import org.jspecify.annotations.NullMarked;
