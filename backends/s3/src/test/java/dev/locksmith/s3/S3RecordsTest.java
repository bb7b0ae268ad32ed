package dev.locksmith.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Records;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.DummyAwsAccount;
import dev.locksmith.testservers.Tap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.S3Client;

/** What is in the bucket. */
class S3RecordsTest {
  private static final Pattern METHOD = Pattern.compile("^([A-Z]+) /");
  private static final Records.Key KEY = new Records.Key("job/né e");
  private static final String OBJECT =
      "/job_2fn_c3_a9_20e.602959473d232ff9f33fe83e879a49e1a562d51fcb0cb247220534ea3ee2c127";
  private static final Records.Value VALUE = new Records.Value("two\nlines".getBytes(UTF_8));

  private final TestS3 s3 = TestS3.shared();
  private final String prefix = TestS3.newPrefix();
  private BlockingStore store;
  private Records records;

  @BeforeEach
  void connect() throws Exception {
    store = TestS3.open(TestS3.uri(prefix, s3.server.address()));
    records = store.records();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aFrozenSampleOfFormatOneOpensAndIsWrittenAlike() throws Exception {
    s3.put(
        prefix + OBJECT,
        "locksmith 1 7c1f0a52-3be4-4d19-9a60-52c8e1d7f3ab job%2Fn%C3%A9+e\ntwo\nlines");
    Records.Entry sample = records.read(KEY).entry();
    assertThat(sample.key()).isEqualTo(KEY);
    assertThat(sample.value()).isEqualTo(VALUE);
    assertThat(records.list("job/", null).items()).containsExactly(sample);

    assertThat(records.replace(sample, VALUE)).isTrue();
    assertThat(s3.get(prefix + OBJECT))
        .matches("locksmith 1 [0-9a-f-]{36} job%2Fn%C3%A9\\+e\ntwo\nlines");
    assertThat(records.read(KEY).entry().version()).isNotEqualTo(sample.version());
  }

  @Test
  void aNewerOrForeignObjectIsRefused() {
    s3.put(prefix + OBJECT, "locksmith 2 anything");
    assertThatThrownBy(() -> records.read(KEY)).hasMessageContaining("newer Locksmith");
    s3.put(prefix + OBJECT, "a holiday photo");
    assertThatThrownBy(() -> records.list("", null)).hasMessageContaining("not one of Locksmith's");
  }

  @Test
  void theLargestRecordIsReadWhole() throws Exception {
    Records.Key key = new Records.Key("語".repeat(Records.Key.MOST_BYTES / 3));
    Records.Value value = new Records.Value(new byte[Records.Value.MOST_BYTES]);
    records.create(key, value);
    assertThat(records.read(key).entry().value()).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({"locksmith 1 id key, not one of Locksmith's", "locksmith 2 id key, newer Locksmith"})
  void anOversizedObjectIsRefusedBeforeItHasArrived(String head, String words) throws Exception {
    try (Tap tap = Tap.before(s3.server);
        BlockingStore tapped = TestS3.open(TestS3.uri(prefix, tap.address()))) {
      String start = head + "\n" + "x".repeat(2 * Records.Value.MOST_BYTES);
      tap.answer(
          request ->
              "HTTP/1.1 200 OK\r\nETag: \"a\"\r\nContent-Length: 2000000000\r\n\r\n" + start);
      assertThatThrownBy(() -> tapped.records().read(KEY)).hasMessageContaining(words);
    }
  }

  @Test
  void aListingPassesOverOtherObjectsAndFolders() throws Exception {
    s3.put(prefix + "/job_2fnotes.txt", "not ours");
    s3.put(prefix + "/job_2fbelow" + OBJECT, "of another prefix");
    records.create(KEY, VALUE);
    assertThat(records.list("job/", null).items())
        .extracting(Records.Entry::key)
        .containsExactly(KEY);
  }

  @Test
  void longKeysThatDifferOnlyAtTheirEndsAreListedApart() throws Exception {
    String start = "job/" + "語".repeat(98);
    records.create(new Records.Key(start + "ab"), VALUE);
    records.create(new Records.Key(start + "ba"), VALUE);
    assertThat(records.list(start + "a", null).items())
        .extracting(entry -> entry.key().text())
        .containsExactly(start + "ab");
  }

  /** The docs' figures. */
  @Test
  void eachStepIsOneReadAndOneWrite() throws Exception {
    List<String> sent = new CopyOnWriteArrayList<>();
    try (Tap tap = Tap.before(s3.server)) {
      try (BlockingStore first = TestS3.open(TestS3.uri(prefix, s3.server.address()))) {
        PlainClaim earlier = new PlainClaim("counted");
        first.acquire(earlier, false);
        first.release(earlier);
      }
      tap.answer(
          request -> {
            METHOD.matcher(request).results().forEach(found -> sent.add(found.group(1)));
            return null;
          });
      try (BlockingStore counted = TestS3.open(TestS3.uri(prefix, tap.address()))) {
        assertThat(sent).containsExactly("GET", "PUT", "PUT");
        sent.clear();
        PlainClaim claim = new PlainClaim("counted");
        counted.renew(claim, ((Attempt.Granted) counted.acquire(claim, false)).token());
        counted.release(claim);
      }
    }
    assertThat(sent).containsExactly("GET", "PUT", "GET", "PUT", "GET", "PUT");
  }

  @Test
  void anApplicationsInterceptorSeesEachRequestOnce() {
    List<String> sent = new CopyOnWriteArrayList<>();
    ExecutionInterceptor noting =
        new ExecutionInterceptor() {
          @Override
          public void beforeTransmission(
              Context.BeforeTransmission context, ExecutionAttributes attributes) {
            sent.add(context.httpRequest().method().name());
          }
        };
    try (S3Client own =
        TestS3.clientOf(DummyAwsAccount.KEY, DummyAwsAccount.SECRET, s3.server.address())
            .overrideConfiguration(settings -> settings.addExecutionInterceptor(noting))
            .build()) {
      S3Locks.builder(own, TestS3.BUCKET, prefix).build().close();
    }
    assertThat(sent).containsExactly("GET", "PUT", "PUT");
  }

  @Test
  void anApplicationsClientSharesTheUrisLocksAndStaysOpen() throws Exception {
    try (S3Client own =
        TestS3.clientOf(DummyAwsAccount.KEY, DummyAwsAccount.SECRET, s3.server.address()).build()) {
      try (Locks locks = S3Locks.builder(own, TestS3.BUCKET, "/" + prefix + "/").build();
          Lease lease = locks.lock("job").acquire()) {
        assertThat(store.grantsOf("job"))
            .extracting(LockInfo::token)
            .containsExactly(lease.token());
      }
      assertThat(own.listObjectsV2(list -> list.bucket(TestS3.BUCKET).prefix(prefix)).contents())
          .isNotEmpty();
    }
  }
}
