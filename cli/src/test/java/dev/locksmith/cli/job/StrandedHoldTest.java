package dev.locksmith.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrandedHoldTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          redis://cache/2 | job | -b redis://cache/2 job
          locksmith://a?token-file=t | -it's | -b 'locksmith://a?token-file=t' -- '-it'\\''s'
          redis://:hunter2@cache | job | -b THIS_JOBS_URI job
          postgres://db/app?password=hunter2 | job | -b THIS_JOBS_URI job
          """)
  void theRemedyCanBePastedAndShowsNoPassword(String uri, String name, String arguments) {
    assertThat(new StrandedHold(uri, "", name).explain("no answer; a timed hold may stand on it"))
        .startsWith("no answer; a timed hold may stand on lock")
        .endsWith(": locksmithctl evict " + arguments)
        .doesNotContain("hunter2");
  }
}
