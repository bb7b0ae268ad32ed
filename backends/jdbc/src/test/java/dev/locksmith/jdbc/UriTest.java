package dev.locksmith.jdbc;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.locksmith.spi.StoreUri;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UriTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://u:hunter2@localhost/db?sslfactory=x           | no option "sslfactory"
          postgresql://u:hunter2@localhost/db?sslmode=on             | sslmode must be one of
          postgresql://u:hunter2@localhost/db?ssl&sslmode=prefer     | allows plain text
          postgresql://u:hunter2@localhost/db?sslrootcert=/no/ca.pem | /no/ca.pem does not exist
          postgresql://u:hunter2@localhost/db?port=none              | host:port
          postgresql://u:hunter2@localhost,localhost/db?port=1       | several hosts
          mysql://u:hunter2@localhost                                | and a database
          mysql://u:hunter2@localhost,localhost/db                   | needs one host
          mysql://u:hunter2@localhost/db?ssl_capath=/etc/ssl         | no option "ssl_capath"
          mysql://u:hunter2@localhost/db?ssl_verify_mode=maybe       | required or none
          mysql://u:hunter2@localhost/db?sslMode=allow               | sslMode must be
          mysql://u:hunter2@localhost/db?useSSL=1&sslMode=DISABLED   | allows plain text
          mysql://u:hunter2@localhost/db?ssl_key=/no/key.pem         | needs its certificate
          """)
  void aWrongUriIsExplainedWithoutItsPassword(String text, String explanation) {
    StoreUri uri = StoreUri.parse(text);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              var unused =
                  text.startsWith("mysql") ? new MySqlConnector(uri) : new PostgresConnector(uri);
            })
        .withMessageContaining(explanation)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void aTablesNameCannotCarrySql() {
    for (String name : new String[] {"", "Locks", "a.b.c", "a\"; --", "a`b", "x".repeat(64)}) {
      assertThatIllegalArgumentException().as(name).isThrownBy(() -> new TableName(name));
    }
  }
}
