package dev.locksmith.deploy;

import com.google.cloud.tools.jib.api.Containerizer;
import com.google.cloud.tools.jib.api.DockerDaemonImage;
import com.google.cloud.tools.jib.api.InvalidImageReferenceException;
import com.google.cloud.tools.jib.api.Jib;
import com.google.cloud.tools.jib.api.JibContainerBuilder;
import com.google.cloud.tools.jib.api.TarImage;
import com.google.cloud.tools.jib.api.buildplan.AbsoluteUnixPath;
import com.google.cloud.tools.jib.api.buildplan.FileEntriesLayer;
import com.google.cloud.tools.jib.api.buildplan.FilePermissions;
import com.google.cloud.tools.jib.api.buildplan.Platform;
import com.google.cloud.tools.jib.api.buildplan.Port;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Puts the distribution into a container image. Jib needs no container engine for that. */
@Command(name = "build-image", showDefaultValues = true, description = "Builds the server's image.")
public final class BuildImage implements Callable<Integer> {
  /** Numeric, so that Kubernetes can verify {@code runAsNonRoot}. */
  private static final String USER = "10001:10001";

  /** Its bin folder is on every base image's path. */
  private static final AbsoluteUnixPath PREFIX = AbsoluteUnixPath.get("/usr/local");

  private static final AbsoluteUnixPath DATA = AbsoluteUnixPath.get("/var/lib/locksmith");

  private final Path distribution = Path.of(System.getProperty("locksmith.home"));

  @Option(
      names = "--base",
      paramLabel = "IMAGE",
      description = "An image with sh and Java 17 or later: NAME, docker://NAME or tar://FILE.")
  private String base = "eclipse-temurin:17-jre";

  @Option(names = "--name", paramLabel = "NAME", description = "The new image's name and tag.")
  private String name = "locksmith:latest";

  @Option(names = "--arch", paramLabel = "ARCH", description = "amd64 or arm64.")
  private String arch = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";

  @Option(
      names = "--tar",
      paramLabel = "FILE",
      description = "Write the image to this file, and not into the local Docker engine.")
  private @Nullable Path tar;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  private BuildImage() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new BuildImage())
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  System.err.println("build-image: " + failure.getMessage());
                  return 1;
                })
            .execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Containerizer target =
        tar == null
            ? Containerizer.to(DockerDaemonImage.named(name))
            : Containerizer.to(TarImage.at(tar.toAbsolutePath()).named(name));
    System.out.println("Built " + name + ", " + image().containerize(target).getImageId());
    return 0;
  }

  private JibContainerBuilder image() throws IOException, InvalidImageReferenceException {
    return Jib.from(base)
        .setPlatforms(Set.of(new Platform(arch, "linux")))
        .addFileEntriesLayer(programs())
        .addFileEntriesLayer(dataFolder())
        .setUser(USER)
        .addVolume(DATA)
        .addExposedPort(Port.tcp(9000))
        .addEnvironmentVariable("LOCKSMITH_BIND", "0.0.0.0")
        .addEnvironmentVariable("LOCKSMITH_DATA_DIR", DATA.toString())
        // The JVM's own default would leave three quarters of a container's memory unused.
        .addEnvironmentVariable("JAVA_OPTS", "-XX:MaxRAMPercentage=60")
        // The launcher becomes the JVM, which so is process 1 and gets the engine's signals.
        .setEntrypoint(PREFIX.resolve("bin/locksmith").toString());
  }

  /** Owned by root, so that the server cannot change its own code. */
  private FileEntriesLayer programs() throws IOException {
    FileEntriesLayer.Builder layer = FileEntriesLayer.builder().setName("programs");
    for (String folder : List.of("bin", "lib", "libexec")) {
      layer.addEntryRecursive(
          distribution.resolve(folder),
          PREFIX.resolve(folder),
          (file, unused) ->
              FilePermissions.fromOctalString(Files.isExecutable(file) ? "755" : "644"));
    }
    return layer.build();
  }

  /** A new volume takes its owner from this folder. An entry for a folder copies no content. */
  private FileEntriesLayer dataFolder() {
    return FileEntriesLayer.builder()
        .setName("data")
        .addEntry(
            distribution,
            DATA,
            FilePermissions.fromOctalString("700"),
            FileEntriesLayer.DEFAULT_MODIFICATION_TIME,
            USER)
        .build();
  }
}
