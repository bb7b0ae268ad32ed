package dev.locksmith.azblob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobAsyncClient;
import com.azure.storage.blob.BlobContainerAsyncClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.common.policy.RequestRetryPolicy;
import dev.locksmith.recordlocks.DateHeader;
import dev.locksmith.recordlocks.RecordLocks;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Records as block blobs, whose ETags are their versions. */
final class BlobRecords implements Records {
  private static final String HEADING = "locksmith-record 1\n";
  private static final Set<String> CONFLICTS =
      Set.of("ConditionNotMet", "BlobAlreadyExists", "BlobNotFound");

  /** A small value is also in its blob's metadata, in Base64, so that a listing brings it along. */
  private static final String COPY = "locksmith1";

  private static final int MOST_COPIED_BYTES = 2048;

  private static final int READS_AT_ONCE = 16;

  private static final int MOST_BYTES = HEADING.length() + Value.MOST_BYTES;

  /** Enough of any blob to tell that it is too large for a record. */
  private static final BlobRange START = new BlobRange(0, MOST_BYTES + 1L);

  /** The account's name starts the host of Azure's own endpoints, and is the path of others. */
  private static final Pattern SECONDARY_ENDPOINT =
      Pattern.compile("//[a-z0-9]+-secondary[\\w.-]*\\.blob\\.|[^/]/[a-z0-9]+-secondary$");

  /** The answer to one read. It has no content if there is no such blob. */
  private record Download(Key key, HttpHeaders headers, @Nullable BinaryData content) {}

  private final BlobContainerAsyncClient container;
  private final BlobNames names;
  private final BlobCalls calls;

  private BlobRecords(BlobContainerAsyncClient container, BlobNames names, BlobCalls calls) {
    this.container = container;
    this.names = names;
    this.calls = calls;
  }

  static BlockingStore openLocks(
      BlobContainerClient client, BlobNames names, Duration firstWait, StoreSettings settings)
      throws StoreException {
    if (SECONDARY_ENDPOINT.matcher(client.getAccountUrl()).find()) {
      // A lock that was released long ago could still be called busy there.
      throw new IllegalArgumentException(
          "locks need the account's primary endpoint, since the secondary one lags behind it");
    }
    BlobContainerAsyncClient container = withoutRetries(client);
    BlobCalls calls = new BlobCalls("the container " + client.getBlobContainerUrl(), firstWait);
    return RecordLocks.on(new BlobRecords(container, names, calls), calls.store())
        .inspecting(() -> AccountFindings.of(container, names, calls))
        .open(settings);
  }

  /** A retry could take its own write for a conflict, or read the stale copy in another region. */
  private static BlobContainerAsyncClient withoutRetries(BlobContainerClient client) {
    HttpPipeline pipeline = client.getHttpPipeline();
    HttpPipelinePolicy[] policies =
        IntStream.range(0, pipeline.getPolicyCount())
            .mapToObj(pipeline::getPolicy)
            .filter(each -> !(each instanceof RequestRetryPolicy || each instanceof RetryPolicy))
            .toArray(HttpPipelinePolicy[]::new);
    return new BlobContainerClientBuilder()
        .pipeline(
            new HttpPipelineBuilder()
                .httpClient(pipeline.getHttpClient())
                .policies(policies)
                .build())
        .endpoint(client.getBlobContainerUrl())
        .containerName(client.getBlobContainerName())
        .encryptionScope(client.getEncryptionScope())
        .serviceVersion(client.getServiceVersion())
        .buildAsyncClient();
  }

  @Override
  public Reading read(Key key) throws StoreException {
    Download found = calls.await(download(key));
    return new Reading(
        entryOf(found),
        DateHeader.timeOf(found.headers().getValue(HttpHeaderName.DATE), calls.store()));
  }

  private Mono<Download> download(Key key) {
    return blob(key)
        .downloadStreamWithResponse(
            START, new DownloadRetryOptions().setMaxRetryRequests(0), null, false)
        .flatMap(
            answer ->
                BinaryData.fromFlux(answer.getValue())
                    .map(content -> new Download(key, answer.getHeaders(), content)))
        .onErrorResume(
            BlobStorageException.class,
            e ->
                switch (BlobCalls.codeOf(e)) {
                  case "BlobNotFound" ->
                      Mono.just(new Download(key, e.getResponse().getHeaders(), null));
                  // An empty blob has no first byte.
                  case "InvalidRange" ->
                      Mono.just(
                          new Download(
                              key, e.getResponse().getHeaders(), BinaryData.fromString("")));
                  default -> Mono.error(e);
                });
  }

  private @Nullable Entry entryOf(Download found) throws StoreException {
    if (found.content() == null) {
      return null;
    }
    String what = names.of(found.key()) + " in " + calls.store();
    String text = new String(found.content().toBytes(), ISO_8859_1);
    String etag = found.headers().getValue(HttpHeaderName.ETAG);
    if (text.startsWith("locksmith-record ") && !text.startsWith(HEADING)) {
      throw StoreException.newerFormat(what);
    }
    if (!text.startsWith(HEADING) || text.length() > MOST_BYTES || etag == null) {
      throw StoreException.refusal(what + " is not a record that Locksmith wrote", null);
    }
    Value value = new Value(text.substring(HEADING.length()).getBytes(ISO_8859_1));
    return new Entry(found.key(), value, etag);
  }

  @Override
  public boolean create(Key key, Value value) throws StoreException {
    return upload(key, value, new BlobRequestConditions().setIfNoneMatch("*"));
  }

  @Override
  public boolean replace(Entry seen, Value value) throws StoreException {
    return upload(seen.key(), value, unchanged(seen));
  }

  private boolean upload(Key key, Value value, BlobRequestConditions condition)
      throws StoreException {
    byte[] content = (HEADING + new String(value.bytes(), ISO_8859_1)).getBytes(ISO_8859_1);
    return write(
        blob(key)
            .getBlockBlobAsyncClient()
            .uploadWithResponse(
                new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(content))
                    .setMetadata(copyOf(value.bytes()))
                    .setRequestConditions(condition)));
  }

  private static Map<String, String> copyOf(byte[] value) {
    return value.length == 0 || value.length > MOST_COPIED_BYTES
        ? Map.of()
        : Map.of(COPY, Base64.getEncoder().encodeToString(value));
  }

  /** Returns null if the blob has no copy of its value, or one that cannot be read. */
  private static @Nullable Value copyIn(BlobItem blob) {
    String copy = blob.getMetadata() == null ? null : blob.getMetadata().get(COPY);
    try {
      return copy == null ? null : new Value(Base64.getDecoder().decode(copy));
    } catch (IllegalArgumentException edited) {
      return null;
    }
  }

  /** A transport may resend a request that has no body, and so meet its own deletion. */
  @Override
  public boolean delete(Entry seen) throws StoreException {
    Entry before = read(seen.key()).entry();
    boolean deleted = write(blob(seen.key()).deleteWithResponse(null, unchanged(seen)));
    if (!deleted && before != null && before.version().equals(seen.version())) {
      throw StoreException.outage(calls.store() + " may or may not have deleted a record", null);
    }
    return deleted;
  }

  private boolean write(Mono<?> request) throws StoreException {
    return calls.await(
        request
            .thenReturn(true)
            .onErrorReturn(failure -> CONFLICTS.contains(BlobCalls.codeOf(failure)), false));
  }

  /** The cursor is Azure's marker. A name that matches only by its suffix is left out. */
  @Override
  public Page<Entry> list(String prefix, @Nullable String cursor) throws StoreException {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(names.startOf(prefix))
            .setDetails(new BlobListDetails().setRetrieveMetadata(true))
            .setMaxResultsPerPage(MOST_PER_PAGE);
    PagedResponse<BlobItem> page =
        calls.await(container.listBlobs(options, cursor).byPage().next());
    List<Entry> entries = new ArrayList<>();
    List<Key> uncopied = new ArrayList<>();
    for (BlobItem blob : page.getValue()) {
      Key key = names.keyOf(blob.getName()).orElse(null);
      if (key != null && key.text().startsWith(prefix)) {
        Value copy = copyIn(blob);
        if (copy == null) {
          uncopied.add(key);
        } else {
          String etag = blob.getProperties().getETag().replace("\"", "");
          entries.add(new Entry(key, copy, etag));
        }
      }
    }
    for (Download found :
        calls.await(
            Flux.fromIterable(uncopied).flatMap(this::download, READS_AT_ONCE).collectList())) {
      Entry entry = entryOf(found);
      if (entry != null) {
        entries.add(entry);
      }
    }
    String next = Objects.requireNonNullElse(page.getContinuationToken(), "");
    return new Page<>(entries, next.isEmpty() ? null : next);
  }

  @Override
  public Duration clockError() {
    return DateHeader.CLOCK_ERROR;
  }

  private BlobAsyncClient blob(Key key) {
    return container.getBlobAsyncClient(names.of(key));
  }

  private static BlobRequestConditions unchanged(Entry seen) {
    return new BlobRequestConditions().setIfMatch(seen.version());
  }
}
