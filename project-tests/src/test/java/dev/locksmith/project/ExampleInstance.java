package dev.locksmith.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.testservers.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The example service, built as a stranger's project on one version of Boot, and running. */
final class ExampleInstance {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final String boot;
  private final Path log;
  private final Ports ports = Ports.reserve();
  private final Process process;

  /** Takes the example from the clone in the workshop's folder, and returns without waiting. */
  ExampleInstance(Workshop workshop, String boot, Path javaHome, List<String> arguments)
      throws IOException, InterruptedException {
    this.boot = boot;
    Path example = workshop.folder().resolve("clone/spring/example");
    Path project = workshop.folder().resolve("billing-" + boot);
    FileSystemUtils.copyRecursively(example.resolve("src"), project.resolve("src"));
    String pom = Files.readString(example.resolve("standalone-pom.xml"));
    String ownBoot = "<version>" + System.getProperty("boot4.version") + "</version>";
    assertThat(pom).containsOnlyOnce(ownBoot);
    Files.writeString(
        project.resolve("pom.xml"), pom.replace(ownBoot, "<version>" + boot + "</version>"));
    workshop.maven(javaHome, project.toString(), "package");

    List<String> command = new ArrayList<>();
    command.add(javaHome.resolve("bin/java").toString());
    command.add("-Djava.io.tmpdir=" + project);
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar"));
    command.add(project.resolve("target/example.jar").toString());
    command.add("--server.port=" + ports.first());
    command.addAll(arguments);
    log = project.resolve("log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Returns the application's libraries, unpacked from its jar. */
  List<Path> libraries() throws IOException {
    Path unpacked = log.resolveSibling("libraries");
    try (FileSystem jar = FileSystems.newFileSystem(log.resolveSibling("target/example.jar"));
        Stream<Path> libraries = Files.list(jar.getPath("BOOT-INF/lib"))) {
      Files.createDirectories(unpacked);
      List<Path> copies = new ArrayList<>();
      for (Path library : libraries.toList()) {
        copies.add(Files.copy(library, unpacked.resolve(library.getFileName().toString())));
      }
      return copies;
    }
  }

  boolean hasStarted() {
    assertThat(process.isAlive()).withFailMessage(this::log).isTrue();
    return log().contains("Started ExampleApplication");
  }

  String get(String path) {
    return send("GET", path).join().body();
  }

  CompletableFuture<HttpResponse<String>> send(String method, String path) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + ports.first() + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lets the application close its context. */
  void stop() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }

  /** Not {@code close}, which JUnit would call on the argument of each parameterized test. */
  void kill() {
    process.destroyForcibly().onExit().join();
    ports.close();
  }

  @Override
  public String toString() {
    return "Boot " + boot;
  }
}
