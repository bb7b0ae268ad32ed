/**
 * The SQL backend. Applications with a data source start at {@link dev.locksmith.jdbc.JdbcLocks}.
 */
@NullMarked
package dev.locksmith.jdbc;

import org.jspecify.annotations.NullMarked;
