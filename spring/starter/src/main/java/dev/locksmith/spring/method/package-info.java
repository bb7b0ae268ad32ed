/** What a locked method asks for, read and checked at the start. It is no API. */
@NullMarked
package dev.locksmith.spring.method;

import org.jspecify.annotations.NullMarked;
