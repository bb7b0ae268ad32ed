/** The {@code locksmith://} backend's sockets and threads. */
@NullMarked
package dev.locksmith.client.net;

import org.jspecify.annotations.NullMarked;
