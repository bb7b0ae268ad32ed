package dev.locksmith.recordlocks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The record by which clients prove that wrong conditions are refused. */
class ProbeFormatTest {
  private static final Records.Key KEY = new Records.Key("probe/conditions");
  private static final String FORMAT_1 =
      "locksmith-probe 1\n7c1f0a52-3be4-4d19-9a60-52c8e1d7f3ab\nan earlier version";

  private final SimulatedRecords records = new SimulatedRecords(new Random(1));
  private final ConditionProof proof = new ConditionProof(records, "the store");

  private Records.Entry store(String text) throws StoreException {
    records.create(KEY, new Records.Value(text.getBytes(UTF_8)));
    return records.read(KEY).entry();
  }

  @Test
  void formatOneServesAsItIs() throws StoreException {
    Records.Entry sample = store(FORMAT_1);
    records.writes = 0;

    proof.beforeWriting();

    assertThat(records.writes).as("the two that are refused").isEqualTo(2);
    assertThat(records.read(KEY).entry()).isEqualTo(sample);
  }

  @Test
  void aNewerOneIsRefusedAndLeftAlone() throws StoreException {
    Records.Entry newer = store("locksmith-probe 2\nanything");

    assertThatThrownBy(proof::beforeWriting).hasMessageContaining("newer Locksmith");
    assertThat(records.read(KEY).entry()).isEqualTo(newer);
  }
}
