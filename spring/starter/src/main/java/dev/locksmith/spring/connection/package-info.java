/** Connections for the locks, made with the settings of the application's own. It is no API. */
@NullMarked
package dev.locksmith.spring.connection;

import org.jspecify.annotations.NullMarked;
