package dev.locksmith.torture.rig;

import dev.locksmith.testservers.ProcessTree;
import dev.locksmith.testservers.StoreServer;
import java.util.List;
import java.util.Locale;

/** Something that can befall a client process. */
enum ClientFault {
  KILL,
  FREEZE,
  /** Its requests arrive, and the replies wait. */
  DEAFEN,
  /** Its requests wait, and arrive after it has given up on them. */
  MUTE,
  CUT,
  HANG_UP;

  String kind() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-') + "-client";
  }

  boolean needsLinks() {
    return this != KILL && this != FREEZE;
  }

  /** Returns the repair, beside the healing of links. */
  Runnable strike(ClientProcess client, Links links, List<StoreServer> servers, long seed) {
    switch (this) {
      case KILL -> {
        client.kill();
        return () -> client.start(seed);
      }
      case FREEZE -> {
        ProcessTree.pause(client.process());
        return () -> ProcessTree.resume(client.process());
      }
      case DEAFEN -> servers.forEach(server -> links.shut(server.address(), client.name));
      case MUTE -> servers.forEach(server -> links.shut(client.name, server.address()));
      case CUT -> servers.forEach(server -> links.cut(client.name, server.address()));
      case HANG_UP -> links.hangUp(client.name);
    }
    return () -> {};
  }
}
