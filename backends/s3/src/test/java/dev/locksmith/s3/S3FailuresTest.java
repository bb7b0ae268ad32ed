package dev.locksmith.s3;

import static dev.locksmith.testservers.DummyAwsAccount.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.locksmith.LockUnavailableException;
import dev.locksmith.Locks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Causes;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.Tap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;

/** Refusals and outages. A proxy gives the answers of S3 that SeaweedFS never gives. */
class S3FailuresTest {
  private static final Records.Key KEY = new Records.Key("job/a");
  private static final Records.Value VALUE = new Records.Value(new byte[] {1});
  private static final String ACCEPTED =
      "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

  private final TestS3 s3 = TestS3.shared();
  private final Tap tap = Tap.before(s3.server);
  private final String uri = TestS3.uri(TestS3.newPrefix(), tap.address());

  @AfterEach
  void close() throws Exception {
    tap.close();
  }

  @ParameterizedTest
  @CsvSource({
    "nobody, " + SECRET + ", locks, refused the AWS credentials (InvalidAccessKeyId)",
    "dummy, wrong-secret, locks, refused the AWS credentials (SignatureDoesNotMatch)",
    "dummy, " + SECRET + ", absent, does not exist",
    "reader, "
        + SECRET
        + ", locks, 'denied access: allow s3:GetObject, s3:PutObject and s3:DeleteObject on"
        + " arn:aws:s3:::locks/locksmith/*, and s3:ListBucket on arn:aws:s3:::locks'"
  })
  void aWrongSetUpGetsOneLine(String key, String secret, String bucket, String problem) {
    try (S3Client client = TestS3.clientOf(key, secret, s3.server.address()).build()) {
      assertThatThrownBy(
              () -> {
                try (Locks locks = S3Locks.builder(client, bucket).build()) {
                  locks.lock("job").tryAcquire();
                }
              })
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageEndingWith("S3 bucket %s at %s %s", bucket, s3.server.address(), problem)
          .satisfies(
              failure ->
                  assertThat(Causes.chain(failure))
                      .anyMatch(cause -> cause instanceof StoreException step && step.isRefusal()));
    }
  }

  @Test
  void aBucketElsewhereIsRefusedWithItsRegion() {
    tap.answer(
        request ->
            error(301, "PermanentRedirect")
                .replaceFirst("\r\n", "\r\nx-amz-bucket-region: eu-north-1\r\n"));
    StoreException failure = failureOf(() -> TestS3.open(uri));
    assertThat(failure).hasMessageEndingWith("is in another region: use region=eu-north-1");
    assertThat(failure.isRefusal()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "409, ConditionalRequestConflict",
    "503, SlowDown",
    "500, InternalError",
    "400, RequestTimeout"
  })
  void throttlingAndRacesAreOutagesAndNeverBusy(int status, String code) throws Exception {
    try (BlockingStore store = TestS3.open(uri)) {
      tap.answer(request -> request.startsWith("PUT ") ? error(status, code) : null);
      StoreException failure = failureOf(() -> store.acquire(new PlainClaim("job"), false));
      assertThat(failure).hasMessageContaining(code);
      assertThat(failure.isRefusal()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"InvalidObjectState", "AllAccessDisabled", "AccountProblem"})
  void anArchivedObjectAndAClosedAccountAreRefusals(String code) {
    tap.answer(request -> error(403, code));

    StoreException failure = failureOf(() -> TestS3.open(uri));

    assertThat(failure).hasMessageContaining(code);
    assertThat(failure.isRefusal()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PUT", "DELETE"})
  void aWriteThatIsResentIsNeverCalledAConflict(String method) throws Exception {
    try (BlockingStore store = TestS3.open(uri)) {
      Records records = store.records();
      records.create(KEY, VALUE);
      Records.Entry seen = records.read(KEY).entry();
      AtomicBoolean written = new AtomicBoolean();
      tap.answer(
          request ->
              request.startsWith(method + " ") && written.getAndSet(true)
                  ? error(404, "NoSuchKey")
                  : null);
      tap.editReplies((request, reply) -> written.get() ? null : reply);
      StoreException failure =
          failureOf(
              method.equals("PUT")
                  ? () -> records.replace(seen, VALUE)
                  : () -> records.delete(seen));
      assertThat(failure).hasMessageEndingWith("may have taken a write that it then refused");
      assertThat(failure.isRefusal()).isFalse();
    }
  }

  @Test
  void aReplacementOfWhatIsGoneIsAConflict() throws Exception {
    try (BlockingStore store = TestS3.open(uri)) {
      tap.answer(request -> request.startsWith("PUT ") ? error(404, "NoSuchKey") : null);
      assertThat(store.records().replace(new Records.Entry(KEY, VALUE, "\"old\""), VALUE))
          .isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"If-None-Match", "If-Match"})
  void aStoreThatIgnoresAConditionIsRefused(String condition) throws Exception {
    TestS3.open(uri).close();
    tap.answer(request -> request.contains("\r\n" + condition + ":") ? ACCEPTED : null);
    StoreException failure = failureOf(() -> TestS3.open(uri));
    assertThat(failure).hasMessageContaining("accepted a write whose condition was wrong");
    assertThat(failure.isRefusal()).isTrue();
  }

  @Test
  void aStoreThatIgnoresTheConditionOfADeletionIsReported() throws Exception {
    try (BlockingStore store = TestS3.open(uri)) {
      tap.answer(request -> request.startsWith("DELETE ") ? ACCEPTED : null);
      assertThat(store.inspect())
          .singleElement()
          .matches(finding -> finding.problem().contains("ignores the condition of a deletion"));
    }
  }

  static String error(int status, String code) {
    return Tap.httpError(status, "<Error><Code>" + code + "</Code><Message>No</Message></Error>")
        .replaceFirst("\r\n", "\r\nConnection: close\r\n");
  }

  private static StoreException failureOf(ThrowingCallable step) {
    StoreException failure = catchThrowableOfType(StoreException.class, step);
    assertThat(failure).as("the step's failure").isNotNull();
    return failure;
  }
}
