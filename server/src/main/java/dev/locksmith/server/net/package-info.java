/** The client port and the health port, on Netty. */
@NullMarked
package dev.locksmith.server.net;

import org.jspecify.annotations.NullMarked;
