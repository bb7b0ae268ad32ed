package dev.locksmith.server.node;

import dev.locksmith.protocol.Request;
import dev.locksmith.protocol.Response;
import dev.locksmith.support.DerivedNames;
import dev.locksmith.support.Text;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges each name and key that a client sends, by its rights over the lock that it belongs to. */
final class Permissions {
  private static final String JOB_KEYS = "job/";

  /** Keeps a refusal within one frame, however much of its name must be escaped. */
  private static final int MOST_CODE_POINTS_SHOWN = 160;

  private final Observer observer;
  private final Map<String, NameOrigins> originsByClient = new HashMap<>();

  Permissions(Observer observer) {
    this.observer = observer;
  }

  boolean mayLock(ClientConnection client, String name) {
    Rights rights = client.rights();
    return !rights.isNamed() || covers(rights, rights.lock(), name);
  }

  boolean mayView(ClientConnection client, String name) {
    Rights rights = client.rights();
    return !rights.isNamed() || covers(rights, rights.view(), name);
  }

  boolean mayEvict(ClientConnection client, String name) {
    Rights rights = client.rights();
    return rights.isNamed() ? covers(rights, rights.evict(), name) : client.link.mayAdminister();
  }

  /** Says whether the name is this client's more than any other's. */
  boolean isChiefUser(Rights rights, String name) {
    return covers(rights, rights.lock(), name) && !covers(rights, rights.lockedByOthers(), name);
  }

  /** Returns the name by which a record is judged: its job's lock, or else its key. */
  static String nameOfRecord(String key) {
    return key.startsWith(JOB_KEYS) ? key.substring(JOB_KEYS.length()) : key;
  }

  /** Notes a name, so that its markers are known when they are judged before it. */
  void noteName(ClientConnection client, String name) {
    var unused = mayLock(client, name);
  }

  private boolean covers(Rights rights, Prefixes granted, String name) {
    return coversStem(rights, granted, DerivedNames.withoutEnding(name));
  }

  private boolean coversStem(Rights rights, Prefixes granted, String stem) {
    if (!NameOrigins.mayBeLong(stem)) {
      return granted.covers(stem);
    }
    if (granted.covers(DerivedNames.keptOf(stem))) {
      return true;
    }
    NameOrigins origins =
        originsByClient.computeIfAbsent(rights.client(), client -> new NameOrigins());
    if (DerivedNames.isHashed(stem)) {
      return granted.covers(origins.behind(stem));
    }
    boolean covered = granted.covers(stem);
    if (covered) {
      origins.remember(stem);
    }
    return covered;
  }

  /** Returns the refusal of a look-up, a listing or a step on a record, or null if it may go on. */
  @Nullable Response refusalOf(ClientConnection from, Request request) {
    if (!from.rights().isNamed()) {
      return null;
    } else if (request instanceof Request.Describe describe && !describe.name().isEmpty()) {
      return mayView(from, describe.name())
          ? null
          : failed(from, describe.call(), "view", describe.name());
    } else if (request instanceof Request.Describe all) {
      return refusalToList(from, all.call(), "");
    } else if (request instanceof Request.ListPage page) {
      return refusalToList(from, page.call(), page.prefix());
    } else if (request instanceof Request.ListRecords page) {
      String prefix = JOB_KEYS.startsWith(page.prefix()) ? "" : nameOfRecord(page.prefix());
      return refusalToList(from, page.call(), prefix);
    } else if (request instanceof Request.ReadRecord read) {
      String name = nameOfRecord(read.key());
      return mayView(from, name) ? null : failed(from, read.call(), "view", name);
    } else if (request instanceof Request.PutRecord put) {
      return refusalToWrite(from, put.call(), put.key());
    } else if (request instanceof Request.DeleteRecord delete) {
      return refusalToWrite(from, delete.call(), delete.key());
    }
    return null;
  }

  private @Nullable Response refusalToWrite(ClientConnection from, long call, String key) {
    String name = nameOfRecord(key);
    return mayLock(from, name) ? null : failed(from, call, "lock", name);
  }

  /** A listing that could show nothing is refused, since an empty one would say "all free". */
  private @Nullable Response refusalToList(ClientConnection from, long call, String prefix) {
    Rights rights = from.rights();
    int at = prefix.lastIndexOf('@');
    // Names with an @ are paged in order, with a name as the cursor, so all must be visible.
    boolean visible =
        at < 0
            ? rights.view().coversAnyStartingWith(prefix)
            : rights.view().covers(prefix)
                || coversStem(rights, rights.view(), prefix.substring(0, at));
    return visible ? null : failed(from, call, "view", prefix);
  }

  private Response failed(ClientConnection from, long call, String right, String name) {
    return new Response.Failed(call, refuse(from, right, name));
  }

  /** Counts and audits a refusal, and returns its words for the client. */
  String refuse(ClientConnection client, String right, String name) {
    String shown = Text.printable(name);
    if (shown.codePointCount(0, shown.length()) > MOST_CODE_POINTS_SHOWN) {
      shown = shown.substring(0, shown.offsetByCodePoints(0, MOST_CODE_POINTS_SHOWN)) + "...";
    }
    String reason =
        client.rights().isNamed()
            ? "client %s may not %s %s: the server's access file gives it no such prefix under %s"
                .formatted(
                    client.rights().client(),
                    right,
                    name.isEmpty() ? "any name" : '"' + shown + '"',
                    right)
            : "evicting from another host needs the server's secret or a client certificate";
    observer.rejected(Observer.Rejection.UNAUTHORIZED);
    client.admission.refused(reason);
    return reason;
  }
}
