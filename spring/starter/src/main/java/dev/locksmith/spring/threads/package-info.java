/** The threads that wait for a store on behalf of others. It is no API. */
@NullMarked
package dev.locksmith.spring.threads;

import org.jspecify.annotations.NullMarked;
