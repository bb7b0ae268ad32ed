/**
 * What the commands share: arguments, messages, exit statuses, and what the launcher hands over.
 */
@NullMarked
package dev.locksmith.cli.program;

import org.jspecify.annotations.NullMarked;
