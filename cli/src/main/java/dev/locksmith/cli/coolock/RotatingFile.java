package dev.locksmith.cli.coolock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A log that several processes append to and rotate, as {@code log.1}, {@code log.2} and so on.
 *
 * <p>A writer locks the file itself, and then makes sure that it still bears the log's name. So no
 * two rotate at once, and no line goes into a copy that is about to be deleted.
 */
final class RotatingFile {
  /** A frozen process that has the file locked must not hold up a job. */
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);

  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

  private final Path path;
  private final long mostBytes;
  private final int copies;

  /** With a size or a count of zero, the log is never rotated. */
  RotatingFile(Path path, long mostBytes, int copies) {
    this.path = path;
    this.mostBytes = mostBytes;
    this.copies = copies;
  }

  void append(String line) throws IOException {
    ByteBuffer bytes = UTF_8.encode(line + "\n");
    long giveUpAt = System.nanoTime() + PATIENCE;
    while (bytes.hasRemaining()) {
      Object opened = identity();
      try (FileChannel file = FileChannel.open(path, CREATE, APPEND)) {
        if (!rotates() || System.nanoTime() - giveUpAt > 0) {
          file.write(bytes);
        } else if (file.tryLock() == null) {
          LockSupport.parkNanos(PAUSE);
        } else if (opened != null && opened.equals(identity())) {
          if (file.size() > 0 && file.size() + bytes.remaining() > mostBytes) {
            rotate();
          } else {
            file.write(bytes);
          }
        }
      }
    }
  }

  /** Devices and links such as /dev/stdout are never renamed. */
  private boolean rotates() {
    return mostBytes > 0
        && copies > 0
        && (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS) || Files.notExists(path))
        && Files.isWritable(path.toAbsolutePath().resolveSibling("."));
  }

  private @Nullable Object identity() throws IOException {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private void rotate() throws IOException {
    for (int number = copies - 1; number >= 1; number--) {
      if (Files.exists(copy(number))) {
        Files.move(copy(number), copy(number + 1), REPLACE_EXISTING);
      }
    }
    Files.move(path, copy(1), REPLACE_EXISTING);
  }

  private Path copy(int number) {
    return Path.of(path + "." + number);
  }
}
