package dev.locksmith.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.locksmith.Finding;
import dev.locksmith.Jvms;
import dev.locksmith.Lease;
import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SharedFolderTest extends OnFiles {
  @TempDir Path elsewhere;

  @ParameterizedTest
  @ValueSource(strings = {"job.lock", ".locksmith", "record"})
  void aSymbolicLinkIsRefusedAndNotFollowed(String name) throws Exception {
    Path link = name.equals("record") ? recordFolder("job") : folder.resolve(name);
    Files.createDirectories(link.getParent());
    Files.createSymbolicLink(
        link, name.endsWith(".lock") ? elsewhere.resolve("victim") : elsewhere);
    assertThatThrownBy(this::tryJob)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(link + ": a link");
    assertThat(elsewhere).isEmptyDirectory();
  }

  @Test
  void aPipeInThePlaceOfTheFileIsRefused() throws Exception {
    Jvms.output(new ProcessBuilder("mkfifo", pidFile().toString()).start());
    assertThatThrownBy(this::tryJob).hasMessageContaining("not a plain file");
  }

  @Test
  void theFolderItselfMayBeALinkButNotAFile() throws Exception {
    assertThat(tryJob()).isPresent();
    Path link = Files.createSymbolicLink(elsewhere.resolve("link"), folder);
    try (Locks throughLink = Locks.connect("file://" + link)) {
      assertThat(throughLink.list()).hasSize(1);
    }
    assertThatThrownBy(() -> Locks.connect("file://" + pidFile()))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("where a folder is needed");
  }

  @ParameterizedTest
  @CsvSource({"755, rwx------", "2775, rwxrwx---", "1777, rwxrwxrwx"})
  void recordsAreOpenToThoseWhoMayWriteToTheFolder(String mode, String expected) throws Exception {
    Files.setAttribute(folder, "unix:mode", Integer.parseInt(mode, 8));
    List<Finding> findings = client().inspect();
    assertThat(Files.getPosixFilePermissions(folder.resolve(".locksmith")))
        .isEqualTo(PosixFilePermissions.fromString(expected));
    assertThat(findings.stream().anyMatch(each -> each.problem().startsWith("every user")))
        .isEqualTo(mode.equals("1777"));
  }

  @Test
  void usersOfAStickyFolderShareLocksAndOutliveEachOthersCrashes() throws Exception {
    Files.setAttribute(folder, "unix:mode", 01777);
    assertThat(asUser(60001, "hold")).isEqualTo("granted");
    assertThat(asUser(60002, "release")).isEqualTo("busy");
    assertThat(asUser(60002, "evict")).isEqualTo("granted");
    assertThat(asUser(60001, "crash")).isEqualTo("granted");
    assertThat(asUser(60002, "wait")).isEqualTo("granted");
    assertThat(pidFile()).as("the file that only its owner can delete").exists();
    assertThat(asUser(60001, "release")).isEqualTo("granted");
    assertThat(pidFile()).doesNotExist();
  }

  @Test
  void aRunAsRootLeavesTheFolderToItsOwnerAlone() throws Exception {
    assumeRoot();
    Files.setAttribute(folder, "unix:mode", 0755);
    Files.setAttribute(folder, "unix:uid", 60001);
    assertThat(asUser(0, "release")).isEqualTo("granted");
    assertThat(asUser(60001, "release")).isEqualTo("granted");
    assertThat(asUser(60002, "release")).endsWith(folder + ": permission denied");
  }

  private static void assumeRoot() {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can act as other users");
  }

  /** Copies the classes, since the checkout may be closed to other users. */
  private String asUser(int uid, String action) throws Exception {
    assumeRoot();
    String script =
        """
        to=$1 uid=$2; shift 2
        [ -d "$to/classes" ] || { cp -R target/classes target/test-classes "$to"; chmod -R a+rX "$to"; }
        umask 077
        cd /
        exec setpriv --reuid="$uid" --regid="$uid" --clear-groups "$@"
        """;
    String classPath = elsewhere.resolve("classes") + ":" + elsewhere.resolve("test-classes");
    ProcessBuilder user = Jvms.on(classPath, User.class, folder, action);
    user.command().addAll(0, List.of("sh", "-c", script, "sh", elsewhere.toString(), "" + uid));
    return Jvms.output(user.start());
  }

  static final class User {
    public static void main(String[] arguments) throws InterruptedException {
      String action = arguments[1];
      try (Locks locks =
          Locks.builder("file://" + arguments[0]).ttl(Duration.ofSeconds(3)).build()) {
        if (action.equals("evict")) {
          locks.evict("job");
        }
        Optional<Lease> lease =
            locks
                .lock("job")
                .holdAtLeast(Duration.ofHours(action.equals("hold") ? 1 : 0))
                .tryAcquire(Duration.ofMinutes(action.equals("wait") ? 1 : 0));
        System.out.println(lease.isPresent() ? "granted" : "busy");
        if (action.equals("crash")) {
          Runtime.getRuntime().halt(0);
        }
        lease.ifPresent(Lease::close);
      } catch (LockUnavailableException e) {
        System.out.println(e.getMessage());
      }
    }

    private User() {}
  }
}
