/** JSON over HTTP, and locks made of leased keys, for etcd and Consul. Not for applications. */
@NullMarked
package dev.locksmith.http;

import org.jspecify.annotations.NullMarked;
