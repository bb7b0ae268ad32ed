package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.cli.Locksmithctl;
import dev.locksmith.cli.coolock.Coolock;
import dev.locksmith.server.CommandLineSettings;
import dev.locksmith.testservers.Installed;
import dev.locksmith.testservers.Jdks;
import dev.locksmith.testservers.Ports;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

/** All three commands of the archive on each JDK, and their man pages and completions. */
class InstalledArchiveIT {
  @AutoClose final Sandbox box = new Sandbox();
  @AutoClose final Ports ports = Ports.reserve();

  @BeforeEach
  void install() {
    String script =
        """
        mkdir 'my opt' links && tar -xzf "$1" -C 'my opt' --strip-components=1 &&
        ln -s "$PWD/my opt"/bin/* links && chmod -R a-w 'my opt' && chmod 755 . && mkdir -m 777 work
        """;
    box.sh(script, System.getProperty("locksmith.archive")).exitsQuietly(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void commandsRunQuietlyFromAReadOnlyFolderThroughLinksUnderCron(int release) throws IOException {
    String jdk = Jdks.ofRelease(release).toString();
    String uri = "locksmith://127.0.0.1:" + ports.first();
    Launched server = asInCron(jdk, "../links/locksmith --data-dir data --port " + ports.first());
    box.awaitThat("it listens", () -> server.err().contains("Listening on"));

    Launched ctl = asInCron(jdk, "../links/locksmithctl run -b " + uri + " a -- echo ran");
    assertThat(ctl.exitsQuietly(0)).isEqualTo("ran\n");
    Launched coolock = asInCron(jdk, "../links/coolock -b " + uri + " -f log -g 0 echo ran");
    assertThat(coolock.exitsQuietly(0)).isEqualTo("ran\n");
    server.signal("TERM");
    assertThat(server.status()).isZero();
    assertThat(server.err().lines()).allMatch(line -> line.matches("\\S+Z INFO .*"));
  }

  @Test
  void manFindsAPageWithEveryOptionForEachCommandOnThePath() {
    Installed.require("man");
    for (CommandSpec command :
        List.of(CommandLineSettings.spec(), Locksmithctl.spec(), Coolock.spec())) {
      String script = "unset MANPATH; PATH=$PWD/'my opt'/bin:/usr/bin:/bin man --warnings \"$1\"";

      assertThat(box.sh(script, command.name()).exitsQuietly(0))
          .contains(words(command).toList())
          .doesNotContain("null", "%n", "${");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"locksmith", "locksmithctl", "coolock"})
  void commandShowsItsHelpAndVersion(String command) {
    String link = "links/" + command;

    assertThat(box.start(link, "--help").exitsQuietly(0)).contains("-h, --help");
    assertThat(box.start(link, "--version").exitsQuietly(0)).matches(command + " \\d.*\n");
  }

  @Test
  void bashCompletesSubcommandsAndOptions() {
    assertThat(complete("locksmithctl", "ev")).containsExactly("evict");
    assertThat(complete("locksmithctl", "run", "--hold"))
        .containsExactlyInAnyOrder("--hold-at-least", "--hold-at-most");
    assertThat(complete("locksmithctl", "list", "--b")).containsExactly("--backend");
    assertThat(complete("locksmithctl", "cluster", "tr")).containsExactly("transfer");
    assertThat(complete("locksmithctl", "jobs", "hi")).containsExactly("history");
    assertThat(complete("locksmith", "--data")).containsExactly("--data-dir");
    assertThat(complete("coolock", "--he")).containsExactly("--help");
  }

  private List<String> complete(String... words) {
    String script =
        """
        . "my opt/share/bash-completion/completions/$1"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
        compopt() { :; }
        "$(complete -p "$1" | sed 's/.*-F \\([^ ]*\\).*/\\1/')"
        printf '%s\\n' "${COMPREPLY[@]}"
        """;
    List<String> command =
        Stream.concat(Stream.of("bash", "-c", script, "bash"), Stream.of(words)).toList();
    return box.start(command).exitsQuietly(0).lines().map(String::strip).toList();
  }

  private static Stream<String> words(CommandSpec command) {
    return Stream.concat(
        Stream.concat(Stream.of(command.qualifiedName()), command.optionsMap().keySet().stream()),
        command.subcommands().values().stream().flatMap(below -> words(below.getCommandSpec())));
  }

  private Launched asInCron(String jdk, String command) {
    boolean root = System.getProperty("user.name").equals("root");
    String asUser = root ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : "";
    return box.sh("cd work; exec " + asUser + " env -i JAVA_HOME=\"$1\" " + command, jdk);
  }
}
