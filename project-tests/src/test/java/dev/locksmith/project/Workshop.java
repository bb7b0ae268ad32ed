package dev.locksmith.project;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A folder outside the checkout, with a Maven repository of its own. Other people's groups in that
 * are links into the real repository, so that nothing is fetched twice.
 */
final class Workshop implements AutoCloseable {
  private static final Path OWN_JDK = Path.of(System.getProperty("java.home"));

  private final Path folder;
  private final Path repository;
  private final List<Path> links = new ArrayList<>();

  Workshop(Path folder) throws IOException {
    this.folder = folder;
    repository = folder.resolve("repository");
    Path real = Path.of(System.getProperty("maven.repository"));
    Files.createDirectories(repository.resolve("dev"));
    linkAllBut("dev", real, repository);
    if (Files.isDirectory(real.resolve("dev"))) {
      linkAllBut("locksmith", real.resolve("dev"), repository.resolve("dev"));
    }
  }

  Path folder() {
    return folder;
  }

  Path repository() {
    return repository;
  }

  void maven(String project, String... arguments) throws IOException, InterruptedException {
    maven(OWN_JDK, project, arguments);
  }

  void maven(Path jdk, String project, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("maven.home"), "bin/mvn").toString());
    command.addAll(List.of("-B", "-q", "-T2", "-f", project, "-Dmaven.repo.local=" + repository));
    command.addAll(List.of(arguments));
    run(jdk, command.toArray(String[]::new));
  }

  /** Expects success, and returns standard output. */
  String run(String... command) throws IOException, InterruptedException {
    return run(OWN_JDK, command);
  }

  private String run(Path jdk, String... command) throws IOException, InterruptedException {
    Path out = Files.createTempFile(folder, "out", "");
    Path err = Files.createTempFile(folder, "err", "");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("JAVA_HOME", jdk.toString());
    builder.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      boolean ended = process.waitFor(20, MINUTES);
      assertThat(ended && process.exitValue() == 0)
          .as("success of %s%n%s%s", List.of(command), Files.readString(out), Files.readString(err))
          .isTrue();
      return Files.readString(out);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  private void linkAllBut(String name, Path from, Path to) throws IOException {
    try (Stream<Path> groups = Files.list(from)) {
      for (Path group : groups.filter(group -> !group.endsWith(name)).toList()) {
        links.add(Files.createSymbolicLink(to.resolve(group.getFileName()), group));
      }
    }
  }

  /** Takes the links away before anyone deletes the folder. */
  @Override
  public void close() throws IOException {
    for (Path link : links) {
      Files.delete(link);
    }
  }
}
