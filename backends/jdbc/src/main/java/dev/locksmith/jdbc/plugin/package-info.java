/** Classes that the drivers load by name. They are public for that alone. */
@NullMarked
package dev.locksmith.jdbc.plugin;

import org.jspecify.annotations.NullMarked;
