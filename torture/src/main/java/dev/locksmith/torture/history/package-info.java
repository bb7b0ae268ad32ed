/** What clients and the rig saw in one run, and the checks of it. Nothing here does I/O. */
@NullMarked
package dev.locksmith.torture.history;

import org.jspecify.annotations.NullMarked;
