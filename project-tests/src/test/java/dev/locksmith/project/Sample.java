package dev.locksmith.project;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A dump of a store in which a release left timed holds. The file has the grants that the release
 * reported, a blank line, and the store's entries. Fields are percent-encoded, between tabs.
 */
record Sample(List<Row> grants, List<Row> entries) {
  record Row(List<String> fields) {
    byte[] bytes(int index) {
      return URLDecoder.decode(fields.get(index), ISO_8859_1).getBytes(ISO_8859_1);
    }

    String text(int index) {
      return new String(bytes(index), UTF_8);
    }
  }

  static Sample of(String store) throws IOException {
    Path file = Path.of("src/test/resources/samples-v1", store + ".tsv");
    String[] parts = Files.readString(file, ISO_8859_1).split("\n\n", 2);
    return new Sample(rows(parts[0]), rows(parts[1]));
  }

  private static List<Row> rows(String text) {
    return text.lines().map(line -> new Row(List.of(line.split("\t", -1)))).toList();
  }

  /** Call it once the entries are in the store. */
  void assertOpensWholeAt(String uri) {
    try (Locks locks = Locks.connect(uri)) {
      assertThat(locks.list().stream().map(Sample::describe))
          .containsExactlyElementsOf(
              grants.stream()
                  .map(row -> List.of(row.text(1), row.text(2), row.text(3), "web-1:4242"))
                  .toList());
      for (Row grant : grants) {
        assertThat(locks.lock(grant.text(1)).tryAcquire()).isEmpty();
      }
      assertThat(locks.lock("another").tryRun(lease -> "ran")).contains("ran");
    }
  }

  private static List<String> describe(LockInfo lock) {
    return List.of(lock.name(), lock.mode().name(), "" + lock.token(), lock.owner());
  }
}
