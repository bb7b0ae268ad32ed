package dev.locksmith.s3;

import static dev.locksmith.aws.AwsCalls.ONE_STEP;

import dev.locksmith.aws.AwsCalls;
import dev.locksmith.recordlocks.DateHeader;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.Md5Utils;

/** Records as objects, whose ETags are their versions. */
final class S3Records implements Records {
  /** A listing gives only names, so a page takes four rounds of reads. */
  private static final int OBJECTS_PER_PAGE = 64;

  private static final int READERS = 16;

  private final S3Client s3;
  private final BucketFolder folder;
  private final AwsCalls calls;

  S3Records(S3Client s3, BucketFolder folder, AwsCalls calls) {
    this.s3 = s3;
    this.folder = folder;
    this.calls = calls;
  }

  @Override
  public Reading read(Key key) throws StoreException {
    return readObject(folder.objectOf(key));
  }

  private Reading readObject(String object) throws StoreException {
    ResponseBytes<GetObjectResponse> found;
    try {
      found =
          s3.getObject(
              get -> get.bucket(folder.bucket()).key(object).overrideConfiguration(ONE_STEP),
              S3Records::readStart);
    } catch (NoSuchKeyException none) {
      return new Reading(null, calls.timeOf(none.awsErrorDetails().sdkHttpResponse()));
    } catch (RuntimeException e) {
      throw calls.failure(e);
    }
    String what = object + " in " + calls.store();
    String etag = found.response().eTag();
    if (etag == null) {
      throw StoreException.refusal(what + " came without an ETag, which writes need", null);
    }
    return new Reading(
        RecordObject.decode(found.asByteArray(), etag, what),
        calls.timeOf(found.response().sdkHttpResponse()));
  }

  /** Reads enough of any object to tell that it is too large for a record. */
  private static ResponseBytes<GetObjectResponse> readStart(
      GetObjectResponse response, AbortableInputStream content) throws IOException {
    byte[] start = content.readNBytes(RecordObject.MOST_BYTES + 1);
    if (start.length > RecordObject.MOST_BYTES) {
      content.abort();
    }
    return ResponseBytes.fromByteArrayUnsafe(response, start);
  }

  @Override
  public boolean create(Key key, Value value) throws StoreException {
    return put(PutObjectRequest.builder().ifNoneMatch("*"), key, value);
  }

  @Override
  public boolean replace(Entry seen, Value value) throws StoreException {
    return put(PutObjectRequest.builder().ifMatch(seen.version()), seen.key(), value);
  }

  private boolean put(PutObjectRequest.Builder conditional, Key key, Value value)
      throws StoreException {
    byte[] content = RecordObject.encode(key, value);
    PutObjectRequest request =
        conditional
            .bucket(folder.bucket())
            .key(folder.objectOf(key))
            .contentMD5(Md5Utils.md5AsBase64(content))
            .overrideConfiguration(ONE_STEP)
            .build();
    return calls.write(
        () -> s3.putObject(request, RequestBody.fromBytes(content)), S3Records::isConflict);
  }

  /**
   * The JDK resends a request without a body, unknown to the SDK. So a conflict is certain only if
   * the record had changed beforehand. The request is sent even then, so that a store that ignores
   * its condition is found out before pruning.
   */
  @Override
  public boolean delete(Entry seen) throws StoreException {
    Entry before = read(seen.key()).entry();
    if (before == null) {
      return false;
    }
    boolean deleted =
        calls.write(
            () ->
                s3.deleteObject(
                    delete ->
                        delete
                            .bucket(folder.bucket())
                            .key(folder.objectOf(seen.key()))
                            .ifMatch(seen.version())
                            .overrideConfiguration(ONE_STEP)),
            S3Records::isConflict);
    if (!deleted && before.version().equals(seen.version())) {
      throw calls.unknownOutcome();
    }
    return deleted;
  }

  /** A 409 is not among these: it tells of a race, and not of who won it. */
  private static boolean isConflict(AwsServiceException answer) {
    return answer.statusCode() == 412 || AwsCalls.codeOf(answer).equals("NoSuchKey");
  }

  @Override
  public Page<Entry> list(String prefix, @Nullable String cursor) throws StoreException {
    ListObjectsV2Response page =
        calls.call(
            () ->
                s3.listObjectsV2(
                    list ->
                        list.bucket(folder.bucket())
                            .prefix(folder.startOf(prefix))
                            .delimiter("/")
                            .maxKeys(OBJECTS_PER_PAGE)
                            .continuationToken(cursor)
                            .overrideConfiguration(ONE_STEP)));
    List<Entry> entries =
        readAll(page.contents().stream().map(S3Object::key).filter(folder::isRecord).toList());
    entries.removeIf(entry -> !entry.key().text().startsWith(prefix));
    return new Page<>(
        entries, Boolean.TRUE.equals(page.isTruncated()) ? page.nextContinuationToken() : null);
  }

  private List<Entry> readAll(List<String> objects) throws StoreException {
    ExecutorService readers =
        Executors.newFixedThreadPool(READERS, task -> Daemons.create("s3-list", task));
    try {
      List<Future<Reading>> readings = new ArrayList<>();
      for (String object : objects) {
        readings.add(readers.submit(() -> readObject(object)));
      }
      List<Entry> entries = new ArrayList<>();
      for (Future<Reading> reading : readings) {
        Entry entry = reading.get().entry();
        if (entry != null) {
          entries.add(entry);
        }
      }
      return entries;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof StoreException failure
          ? failure
          : StoreException.outage(calls.store() + " could not be listed", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.outage("the listing of " + calls.store() + " was interrupted", e);
    } finally {
      readers.shutdownNow();
    }
  }

  @Override
  public Duration clockError() {
    return DateHeader.CLOCK_ERROR;
  }
}
