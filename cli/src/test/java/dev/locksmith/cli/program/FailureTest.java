package dev.locksmith.cli.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class FailureTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --once-pre 1d                 | unknown option "--once-pre"; try --once-per
          --retry 2                     | unknown option "--retry"; try --retries or --retry-delay
          --verbose                     | unknown option "--verbose" (see --help)
          --uri=redis://:hunter2@cache  | unknown option "--uri" (see --help)
          --uri redis://:hunter2@cache  | unknown option "--uri" (see --help)
          """)
  void anUnknownOptionIsNamedWithThoseLikeItAndWithoutItsValue(String typed, String line) {
    Syntax syntax = new Syntax(() -> 0, "").takingWords("");
    syntax.option("--once-per PERIOD", "");
    syntax.option("--retries N", "");
    syntax.option("--retry-delay TIME", "");
    CommandLine parser = new CommandLine(syntax.spec());

    Failure failure = Failure.of(catchException(() -> parser.parseArgs(typed.split(" ", -1))));

    assertThat(failure.line()).isEqualTo(line);
    assertThat(failure.status()).isEqualTo(ExitStatus.USAGE);
  }
}
