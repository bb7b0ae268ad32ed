/** Spring Integration's {@code LockRegistry}. It is no API. */
@NullMarked
package dev.locksmith.spring.registry;

import org.jspecify.annotations.NullMarked;
