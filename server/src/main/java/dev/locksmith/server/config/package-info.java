/** The server's settings, from variables and flags. */
@NullMarked
package dev.locksmith.server.config;

import org.jspecify.annotations.NullMarked;
