package dev.locksmith.support;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * What some files said when they were last good. A change is found by their contents, so it shows
 * however it was made: in place, by a rename, or by swapping a link as Kubernetes does.
 *
 * @param <T> what the files are read as
 */
public final class Reloadable<T> {
  /** Hears what came of each change, once. */
  public interface Listener {
    /** Hears that the change to the files of that title is in force. */
    void reloaded(String title);

    /** Hears that they are broken, so that what they said before stays in force. */
    void reloadFailed(String title, String problem);
  }

  /** How often to call {@link #reloadIfSettled}, so that a change is in force within a second. */
  public static final long LOOK_EVERY_MILLIS = 400;

  /** More than any of the readers takes. */
  private static final int MOST_BYTES = 5 << 20;

  private final String title;
  private final List<Path> files;
  private final Supplier<T> reader;
  private volatile T current;
  private List<ByteBuffer> lastRead;
  private List<ByteBuffer> lastSeen;

  /**
   * Reads the files for the first time.
   *
   * @param title what the listener is to call them
   * @param reader throws {@link IllegalArgumentException} if they are broken
   */
  public Reloadable(String title, List<Path> files, Supplier<T> reader) {
    this.title = title;
    this.files = files;
    this.reader = reader;
    lastRead = contentsOf(files);
    lastSeen = lastRead;
    current = reader.get();
  }

  /** Returns what the files said when they were last good. */
  public T current() {
    return current;
  }

  /**
   * Takes up a change that the call before this one saw too, so that a file that is being written
   * is not taken for a shorter one. Returns whether it did.
   */
  public synchronized boolean reloadIfSettled(Listener listener) {
    List<ByteBuffer> before = lastSeen;
    lastSeen = contentsOf(files);
    return lastSeen.equals(before) && reload(lastSeen, listener);
  }

  /** Takes up any change at once. Returns whether it did. */
  public synchronized boolean reloadNow(Listener listener) {
    return reload(contentsOf(files), listener);
  }

  private boolean reload(List<ByteBuffer> contents, Listener listener) {
    if (contents.equals(lastRead)) {
      return false;
    }
    try {
      T read = reader.get();
      if (!contents.equals(contentsOf(files))) {
        return false;
      }
      lastRead = contents;
      current = read;
      listener.reloaded(title);
      return true;
    } catch (IllegalArgumentException e) {
      lastRead = contents;
      listener.reloadFailed(title, String.valueOf(e.getMessage()));
      return false;
    }
  }

  private static List<ByteBuffer> contentsOf(List<Path> files) {
    return files.stream().map(Reloadable::contentOf).map(ByteBuffer::wrap).toList();
  }

  private static byte[] contentOf(Path file) {
    // A pipe can be read only once, and that is the reader's turn.
    if (!Files.isRegularFile(file)) {
      return new byte[0];
    }
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(MOST_BYTES);
    } catch (IOException unreadable) {
      return new byte[0];
    }
  }
}
