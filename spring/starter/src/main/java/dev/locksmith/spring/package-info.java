/** Locks in Spring Boot. Start at {@link dev.locksmith.spring.Locked}. */
@NullMarked
package dev.locksmith.spring;

import org.jspecify.annotations.NullMarked;
