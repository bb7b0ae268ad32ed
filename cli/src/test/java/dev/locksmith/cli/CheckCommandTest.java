package dev.locksmith.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.locksmith.Finding;
import dev.locksmith.Locks;
import dev.locksmith.cli.program.Syntax;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckCommandTest {
  private final StringWriter report = new StringWriter();

  @Test
  void soundBackendPassesAndIsLeftAsItWas() throws Exception {
    assertThat(check(() -> withFindings())).isZero();

    assertThat(report.toString()).contains("one at a time", " ms (the median", "Safe for locks.");
    try (Locks locks = Locks.connect("memory:")) {
      assertThat(locks.list()).isEmpty();
    }
  }

  @Test
  void unsafeSettingFailsWithItsRemedy() throws Exception {
    assertThat(check(() -> withFindings(Finding.unsafe("It evicts.", "Stop that.")))).isOne();

    assertThat(report.toString()).contains("UNSAFE   It evicts.\n         Remedy: Stop that.");
  }

  @Test
  void cautionFailsOnlyWhenStrict() throws Exception {
    Supplier<Locks> connect = () -> withFindings(Finding.caution("No disk.", "Add one."));

    assertThat(check(connect)).isZero();
    assertThat(check(connect, "--strict")).isOne();
  }

  @Test
  void clientsThatReachDifferentStoresAreCaught(@TempDir Path dir) throws Exception {
    AtomicInteger connections = new AtomicInteger();
    Supplier<Locks> balanced =
        () -> Locks.connect("file://" + dir.resolve("store" + connections.getAndIncrement()));

    assertThat(check(balanced)).isOne();

    assertThat(report.toString()).contains("UNSAFE", "Make every client reach the same store");
  }

  private int check(Supplier<Locks> connect, String... options) throws InterruptedException {
    return CommandLine.populateCommand(
            new CheckCommand(new Backend(new Syntax(() -> 0, ""))), options)
        .check("test:", connect, new PrintWriter(report));
  }

  private static Locks withFindings(Finding... findings) {
    Locks locks = Locks.connect("memory:");
    return (Locks)
        Proxy.newProxyInstance(
            Locks.class.getClassLoader(),
            new Class<?>[] {Locks.class},
            (proxy, method, arguments) ->
                method.getName().equals("inspect")
                    ? List.of(findings)
                    : method.invoke(locks, arguments));
  }
}
