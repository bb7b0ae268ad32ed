/** The servers, client processes and links of a run, and their faults. */
@NullMarked
package dev.locksmith.torture.rig;

import org.jspecify.annotations.NullMarked;
