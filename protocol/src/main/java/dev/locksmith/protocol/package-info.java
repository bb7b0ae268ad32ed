/** The lock server's two wire formats. Codecs work on buffers and do no I/O. */
@NullMarked
package dev.locksmith.protocol;

import org.jspecify.annotations.NullMarked;
