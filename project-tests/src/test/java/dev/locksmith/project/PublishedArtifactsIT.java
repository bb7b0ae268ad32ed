package dev.locksmith.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testkit.EmbeddedServer;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Installs a clone of the last commit, and builds a stranger's program on each backend, and the
 * Spring example.
 */
class PublishedArtifactsIT {
  private static final String VERSION = System.getProperty("locksmith.version");
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  @TempDir static Path folder;
  private static Workshop workshop;

  @BeforeAll
  static void installAndUse() throws Exception {
    workshop = new Workshop(folder);
    workshop.run("git", "clone", "-q", "file://" + Path.of("..").toRealPath(), "clone");
    workshop.maven("clone", "-Prelease", "-Dmaven.test.skip", "install");

    String modules = backends().map("<module>%s</module>"::formatted).collect(joining());
    write("app/pom.xml", "pom.xml", modules);
    for (String backend : backends().toList()) {
      Path module = Path.of("app", backend);
      write(module + "/pom.xml", "backend.xml", backend);
      write(module + "/src/main/java/app/Main.java", "Main.java", "");
      write(module + "/src/main/java/module-info.java", "module-info.txt", "");
    }
    workshop.maven("app", "compile");
  }

  @AfterAll
  static void unlink() throws IOException {
    workshop.close();
  }

  @Nested
  class SpringExample extends ExampleScenarios {
    @Override
    Workshop workshop() {
      return workshop;
    }
  }

  static Stream<String> backends() {
    return Stream.concat(Stream.of("core", "client"), Backends.names());
  }

  @Test
  void bomListsExactlyWhatIsPublishedWithSourcesAndJavadoc() throws IOException {
    Path group = workshop.repository().resolve("dev/locksmith");
    String bom = Files.readString(folder.resolve("clone/bom/pom.xml"));
    List<String> listed =
        Pattern.compile("<artifactId>(locksmith-.*)<")
            .matcher(bom)
            .results()
            .map(found -> found.group(1))
            .toList();

    assertThat(group.toFile().list())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(listed.stream(), Stream.of("locksmith-parent")).toList())
        .noneMatch(name -> name.matches(".*(test-servers|benchmarks|example|dist|deploy).*"));
    for (String name : listed.stream().filter(name -> !name.equals("locksmith-bom")).toList()) {
      for (String kind : List.of("", "-sources", "-javadoc")) {
        assertThat(group.resolve(Path.of(name, VERSION, name + "-" + VERSION + kind + ".jar")))
            .isNotEmptyFile();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("backends")
  void artifactBringsOnlyWhatItsBackendNeeds(String backend) throws Exception {
    String own =
        switch (backend) {
          case "core" -> "locksmith-core";
          case "client" -> "locksmith-client|locksmith-protocol";
          default -> Backends.brings(backend);
        };
    String allowed = ".*(locksmith-core|%s).*".formatted(own);

    assertThat(jars(backend).split(":", -1))
        .allSatisfy(
            jar -> assertThat(jar).startsWith(workshop.repository() + "/").matches(allowed));
    locksOnBothPaths(backend, "memory:");
  }

  @Test
  void programLocksOnOurServer() throws Exception {
    try (EmbeddedServer server = EmbeddedServer.start()) {
      locksOnBothPaths("client", server.uri());
    }
  }

  /** The stores that start at once, and whose drivers look for classes or services at run time. */
  @ParameterizedTest
  @CsvSource({
    "jdbc, postgres, postgresql://postgres@%s/postgres",
    "redis, redis, redis://%s",
    "etcd, etcd, etcd://%s",
    "zookeeper, zookeeper, zookeeper://%s"
  })
  void programLocksOnARealStore(String backend, String kind, String uri) throws Exception {
    try (StoreServer store = StoreServer.start(kind)) {
      locksOnBothPaths(backend, uri.formatted(store.address()));
    }
  }

  private static void locksOnBothPaths(String backend, String uri) throws Exception {
    String app = folder.resolve("app/" + backend + "/target/classes") + ":";
    // An application adds its database's driver itself.
    String jars = jars(backend) + (uri.startsWith("postgresql:") ? ":" + postgresDriver() : "");
    // ZooKeeper's two jars share packages, so that backend stays on the class path.
    Map<Boolean, String> byModule =
        Stream.of(jars.split(":", -1))
            .collect(
                partitioningBy(
                    jar -> !backend.equals("zookeeper") || jar.contains("locksmith-core"),
                    joining(":")));
    String modules = app + byModule.get(true);

    assertThat(workshop.run(JAVA, QUICK, "-cp", app + jars, "app.Main", uri))
        .isEqualTo("held=true module=null\n");
    assertThat(
            workshop.run(
                JAVA, QUICK, "-cp", byModule.get(false), "-p", modules, "-m", "app/app.Main", uri))
        .isEqualTo("held=true module=dev.locksmith\n");
  }

  private static Path postgresDriver() throws URISyntaxException {
    return Path.of(
        org.postgresql.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static String jars(String backend) throws IOException {
    return Files.readString(folder.resolve("app/" + backend + "/target/jars"));
  }

  private static void write(String file, String template, String value) throws IOException {
    String text = Files.readString(Path.of("src/test/resources/consumer", template));
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(
        folder.resolve(file), text.replace("@VERSION@", VERSION).replace("@VALUE@", value));
  }
}
