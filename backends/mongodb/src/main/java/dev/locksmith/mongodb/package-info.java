/**
 * The MongoDB backend. Applications with a client start at {@link
 * dev.locksmith.mongodb.MongoLocks}.
 */
@NullMarked
package dev.locksmith.mongodb;

import org.jspecify.annotations.NullMarked;
