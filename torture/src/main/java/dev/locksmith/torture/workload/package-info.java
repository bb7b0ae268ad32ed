/** The program that each client process runs. */
@NullMarked
package dev.locksmith.torture.workload;

import org.jspecify.annotations.NullMarked;
