package dev.locksmith.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Launcher;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl secret}. */
@Command(
    description = {
      "Make a secret for a client of the lock server or the gateway.",
      "It goes into a new file that only you can read, for the client's token-file. What is printed"
          + " is its line for the server's access file."
    })
final class SecretCommand implements Callable<Integer> {
  private static final int RANDOM_BYTES = 32;

  @Parameters(paramLabel = "FILE", description = "Where the secret goes. It must not exist.")
  private Path file = Path.of("");

  @Override
  public Integer call() {
    Program.OUT.println(writeNewSecret(file));
    if (Launcher.isWatched()) {
      Program.tell(
          "the secret is in %s. Only a server's access file needs the line with its hash"
              .formatted(Text.quoted(file.toString())));
    }
    return ExitStatus.OK;
  }

  /** Returns the line for the access file. */
  static String writeNewSecret(Path file) {
    byte[] random = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(random);
    String secret = HexFormat.of().formatHex(random);
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    try (ByteChannel out = Files.newByteChannel(file, Set.of(CREATE_NEW, WRITE, SYNC), ownerOnly)) {
      out.write(UTF_8.encode(secret + "\n"));
    } catch (FileAlreadyExistsException | NoSuchFileException | AccessDeniedException e) {
      throw Failure.usage(
          "cannot write " + Text.quoted(file.toString()) + ": " + Wording.whyNotWritten(e));
    } catch (IOException e) {
      throw new Failure(ExitStatus.UNAVAILABLE, "cannot write the secret: " + e.getMessage());
    }
    return "secrets = [\"sha256:" + Text.sha256(secret) + "\"]";
  }
}
