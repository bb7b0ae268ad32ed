package dev.locksmith.project;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.locksmith.testkit.EmbeddedServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compiles every Java example in the docs, and runs the statements that need no outside store. */
class DocExamplesTest {
  private static final String DOCS_SERVER = "localhost:9000";
  private static final String DOCS_FOLDER = "/var/lock";

  /** An address or file that the test has no stand-in for, or a client of such a store. */
  private static final Pattern OUTSIDE =
      Pattern.compile(
          "\"(?!memory:|locksmith://(%s)?\"|%s\"|%s/)([a-z0-9+.-]+:\\S|/)|\\wLocks\\.builder"
              .formatted(DOCS_SERVER, DOCS_SERVER, DOCS_FOLDER));

  private static final Pattern CALLS_THE_READER =
      Pattern.compile("\\b(billing|importer|ledger|report|service)\\.\\w+\\(|\\b(poll|reindex)\\(");

  @TempDir Path folder;
  @AutoClose final EmbeddedServer server = EmbeddedServer.start();

  @TestFactory
  Stream<DynamicTest> examplesWork() throws IOException {
    List<DocExample> examples = DocExample.findIn(Path.of(".."));
    compile(examples);
    List<DocExample> runnable =
        examples.stream()
            .filter(example -> example.isStatements() && !OUTSIDE.matcher(example.code()).find())
            .toList();
    assertThat(runnable).anyMatch(example -> example.code().contains(DOCS_SERVER));
    return runnable.stream().map(example -> dynamicTest(example.toString(), () -> run(example)));
  }

  private void compile(List<DocExample> examples) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (DocExample example : examples) {
      String source =
          example
              .asClass()
              .replace(DOCS_SERVER, "127.0.0.1:" + server.port())
              .replace(DOCS_FOLDER, folder.toString());
      Path file = Files.writeString(folder.resolve(example.className() + ".java"), source);
      arguments.add(file.toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).withFailMessage(errors.toString(StandardCharsets.UTF_8)).isZero();
  }

  private void run(DocExample example) throws Exception {
    URL[] path = {folder.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(path, getClass().getClassLoader());
        Surroundings program =
            loader
                .loadClass(example.className())
                .asSubclass(Surroundings.class)
                .getConstructor()
                .newInstance()) {
      program.example();
      if (CALLS_THE_READER.matcher(example.code()).find()) {
        assertThat(program.called.await(90, SECONDS)).as("%s did its work", example).isTrue();
      }
    }
  }
}
