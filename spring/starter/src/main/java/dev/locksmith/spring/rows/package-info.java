/** ShedLock's locks, which new instances also take during a move from it. It is no API. */
@NullMarked
package dev.locksmith.spring.rows;

import org.jspecify.annotations.NullMarked;
