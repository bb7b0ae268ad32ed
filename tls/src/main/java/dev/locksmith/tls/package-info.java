/** TLS contexts from PEM files. */
@NullMarked
package dev.locksmith.tls;

import org.jspecify.annotations.NullMarked;
