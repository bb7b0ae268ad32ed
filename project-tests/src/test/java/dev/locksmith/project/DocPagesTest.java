package dev.locksmith.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's links whole, its pages reachable, and the backends' pages alike. */
class DocPagesTest {
  private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  private static final Path DOCS = CHECKOUT.resolve("docs");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!\\w+:)([^)]+)\\)");

  /** The anchor is empty in a link to a whole file. */
  private record DocLink(Path target, String anchor) {}

  @Test
  void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path folder :
        List.of(CHECKOUT, DOCS, DOCS.resolve("backends"), CHECKOUT.resolve("examples"))) {
      for (Path page : pagesIn(folder)) {
        for (DocLink link : linksOf(page)) {
          if (!resolves(link)) {
            broken.add(CHECKOUT.relativize(page) + ": " + link);
          }
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void everyPageIsInItsIndex() throws IOException {
    assertThat(linksOf(CHECKOUT.resolve("README.md")))
        .extracting(DocLink::target)
        .containsAll(pagesIn(DOCS));
    assertThat(linksOf(DOCS.resolve("backends.md")))
        .extracting(DocLink::target)
        .containsAll(pagesIn(DOCS.resolve("backends")));
  }

  @Test
  void everyBackendsPageHasTheSameSections() throws IOException {
    for (Path page : pagesIn(DOCS.resolve("backends"))) {
      assertThat(headingsOf(page, "##"))
          .as("the sections of %s", page.getFileName())
          .containsExactly(
              "URI", "Artifact", "Safe set-up", "Clocks", "Limits", "Stored", "Tested on");
    }
  }

  private static List<Path> pagesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      List<Path> pages = files.filter(file -> file.toString().endsWith(".md")).toList();
      assertThat(pages).as("the pages in %s", folder).isNotEmpty();
      return pages;
    }
  }

  private static List<DocLink> linksOf(Path page) throws IOException {
    return RELATIVE_LINK
        .matcher(withoutFences(page).replaceAll("`[^`\n]*`", ""))
        .results()
        .map(link -> link.group(1).split("#", 2))
        .map(
            parts ->
                new DocLink(
                    parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize(),
                    parts.length == 1 ? "" : parts[1]))
        .toList();
  }

  private static boolean resolves(DocLink link) throws IOException {
    return Files.exists(link.target())
        && (link.anchor().isEmpty()
            || headingsOf(link.target(), "#+").stream()
                .map(DocPagesTest::anchorOf)
                .anyMatch(link.anchor()::equals));
  }

  private static List<String> headingsOf(Path page, String level) throws IOException {
    return Pattern.compile("(?m)^" + level + " (.+)")
        .matcher(withoutFences(page))
        .results()
        .map(heading -> heading.group(1))
        .toList();
  }

  private static String anchorOf(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private static String withoutFences(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^ *```.*?^ *```", "");
  }
}
