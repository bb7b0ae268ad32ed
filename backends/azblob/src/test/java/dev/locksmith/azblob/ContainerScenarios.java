package dev.locksmith.azblob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.sun.net.httpserver.HttpServer;
import dev.locksmith.Finding;
import dev.locksmith.Lease;
import dev.locksmith.LockInfo;
import dev.locksmith.Locks;
import dev.locksmith.spi.Attempt;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.testkit.PlainClaim;
import dev.locksmith.testservers.StoreServer;
import dev.locksmith.testservers.Tap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** What holds on Azure beyond the contract. */
abstract class ContainerScenarios {
  private static final String KEYED = System.getenv(ContainerUri.CONNECTION_STRING);

  private final StoreServer azurite;
  private final String endpoint;
  private final BlobContainerClient container;

  ContainerScenarios(StoreServer azurite, BlobContainerClient container) {
    this.azurite = azurite;
    endpoint = "http://" + azurite.address() + "/locks";
    this.container = container;
  }

  private String connectionString() {
    return KEYED.replaceFirst("BlobEndpoint=.*", "BlobEndpoint=" + endpoint);
  }

  private static BlockingStore open(String uri, String connectionString) throws StoreException {
    return ContainerUri.open(
        StoreUri.parse(uri),
        Map.of(ContainerUri.CONNECTION_STRING, connectionString),
        new StoreSettings(Duration.ofSeconds(10), "owner"));
  }

  private BlockingStore openWithSas(String permissions) throws StoreException {
    String sas =
        container.generateSas(
            new BlobServiceSasSignatureValues(
                OffsetDateTime.now(ZoneOffset.UTC).plusHours(1),
                BlobContainerSasPermission.parse(permissions)));
    return open("azblob://app/sas", "BlobEndpoint=" + endpoint + ";SharedAccessSignature=" + sas);
  }

  private static AbstractThrowableAssert<?, ?> assertRefused(ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(StoreException.class, e -> assertThat(e.isRefusal()).isTrue());
  }

  @Test
  void theApplicationsClientExcludesAUriOfTheSamePrefixOnly() {
    try (Locks borrowing = AzureBlobLocks.builder(container, "own/").build();
        Locks same = Locks.connect("azblob://app/own?account=locks&endpoint=" + endpoint);
        Locks top = AzureBlobLocks.builder(container).build();
        Lease lease = borrowing.lock("job").tryAcquire().orElseThrow()) {
      assertThat(same.lock("job").tryAcquire()).isEmpty();
      assertThat(top.list()).isEmpty();
    }
  }

  @Test
  void theApplicationsClientIsUsedWithoutItsRetries() {
    AtomicInteger writes = new AtomicInteger();
    BlobContainerClient losingReplies =
        new BlobContainerClientBuilder()
            .connectionString(connectionString())
            .containerName("app")
            .addPolicy(
                (context, next) ->
                    context.getHttpRequest().getHttpMethod() == HttpMethod.PUT
                        ? Mono.error(new IOException("reset " + writes.incrementAndGet()))
                        : next.process())
            .buildClient();
    StoreSettings settings = new StoreSettings(Duration.ofSeconds(10), "owner");
    assertThatThrownBy(
            () ->
                BlobRecords.openLocks(
                    losingReplies, BlobNames.under("retry"), BlobCalls.TOKEN_WAIT, settings))
        .hasMessageContaining("reset 1");
    assertThat(writes).hasValue(1);
  }

  @Test
  void theApplicationsClientKeepsItsEncryptionScope() {
    List<String> scopes = new CopyOnWriteArrayList<>();
    BlobContainerClient scoped =
        new BlobContainerClientBuilder()
            .connectionString(connectionString())
            .containerName("app")
            .encryptionScope("payroll")
            .addPolicy(
                (context, next) -> {
                  HttpRequest request = context.getHttpRequest();
                  if (request.getHttpMethod() == HttpMethod.PUT) {
                    HttpHeaderName scope = HttpHeaderName.fromString("x-ms-encryption-scope");
                    scopes.add(String.valueOf(request.getHeaders().getValue(scope)));
                  }
                  return next.process();
                })
            .buildClient();
    AzureBlobLocks.builder(scoped, "scoped").build().close();
    assertThat(scopes).containsOnly("payroll");
  }

  /** A copy that somebody has edited must not hide the record, or end the listing. */
  @ParameterizedTest
  @ValueSource(strings = {"dHdvCmxpbmVz", "not Base64"})
  void aRecordOfFormatOneIsListedAndWrittenAlike(String copy) throws StoreException {
    BlobClient blob = container.getBlobClient("copied/job.n_c3_a9_20e_2e-1.record");
    blob.upload(BinaryData.fromString("locksmith-record 1\ntwo\nlines"), true);
    blob.setMetadata(Map.of("locksmith1", copy));
    Records records = open("azblob://app/copied", connectionString()).records();

    Records.Entry sample = records.read(new Records.Key("job/n\u00e9 e.-1")).entry();
    assertThat(sample.value().bytes()).asString(UTF_8).isEqualTo("two\nlines");
    assertThat(records.list("job/", null).items()).containsExactly(sample);

    assertThat(records.replace(sample, sample.value())).isTrue();
    assertThat(blob.downloadContent()).hasToString("locksmith-record 1\ntwo\nlines");
    assertThat(blob.getProperties().getMetadata()).isEqualTo(Map.of("locksmith1", "dHdvCmxpbmVz"));
  }

  @Test
  void aBlobOfFormatOneStillHoldsItsLockAndANewerOneIsRefused() throws StoreException {
    String blob =
        "old/lock.ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.record";
    String sample =
        """
        locksmith-record 1
        locksmith-lock 1
        token=1800000000000000 written=1800000000000001 name=3:abc
        exclusive token=1800000000000000 claim=c granted=1700000000000000 lease=0 \
        hold=9000000000000000 revoked=false owner=5:host1
        """;
    container.getBlobClient(blob).upload(BinaryData.fromString(sample));
    container.getBlobClient("old/lock.notes.txt").upload(BinaryData.fromString("a stranger"));
    BlockingStore store = open("azblob://app/old", connectionString());
    assertThat(store.acquire(new PlainClaim("abc"), false)).isEqualTo(Attempt.busy());
    assertThat(store.list("", null).items()).extracting(LockInfo::owner).containsExactly("host1");

    container.getBlobClient(blob).upload(BinaryData.fromString("locksmith-record 2\n"), true);
    assertRefused(() -> store.acquire(new PlainClaim("abc"), false))
        .hasMessageContaining("newer Locksmith");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 0, not a record",
    "'locksmith-record 1\n', 4000000, not a record",
    "'locksmith-record 2\n', 4000000, newer Locksmith"
  })
  void anEmptyOrOversizedBlobIsRefusedFromItsStart(String head, int more, String words)
      throws Exception {
    container
        .getBlobClient("sized/job.record")
        .upload(BinaryData.fromString(head + "x".repeat(more)), true);
    try (Tap tap = Tap.before(azurite);
        BlockingStore store =
            open("azblob://app/sized?endpoint=http://" + tap.address() + "/locks", KEYED)) {
      assertRefused(() -> store.records().read(new Records.Key("job"))).hasMessageContaining(words);
      assertThat(tap.replyBytes()).isLessThan(2 * Records.Value.MOST_BYTES);
    }
  }

  @Test
  void theLeastSasServesAndOneThatOnlyReadsIsToldWhatItLacks() throws StoreException {
    BlockingStore writer = openWithSas("rwdl");
    assertThat(writer.acquire(new PlainClaim("job"), false)).isInstanceOf(Attempt.Granted.class);
    assertThat(writer.inspect()).noneMatch(finding -> finding.problem().contains("pruned"));

    BlockingStore reader = openWithSas("rl");
    assertThat(reader.list("", null).items()).hasSize(1);
    assertRefused(() -> reader.acquire(new PlainClaim("other"), false))
        .hasMessageContaining("Storage Blob Data Contributor")
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("sig="));
  }

  @Test
  void aWrongKeyAndAMissingContainerAreRefused() {
    for (String key : new String[] {"aHVudGVyMg==", "hunter2!"}) {
      String wrong = connectionString().replaceFirst("AccountKey=[^;]*", "AccountKey=" + key);
      assertRefused(() -> open("azblob://app", wrong))
          .hasMessageContaining("check the credential")
          .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain(key));
    }
    assertRefused(() -> open("azblob://typo", connectionString()))
        .hasMessageContainingAll("typo", "create the container");
  }

  @Test
  void checkReportsAGeoRedundantAccount() throws StoreException {
    assertThat(open("azblob://app/check", connectionString()).inspect())
        .extracting(Finding::problem)
        .singleElement()
        .asString()
        .contains("RAGRS", "failover");
  }

  /** Azurite never gives these answers, so a server of the test's own does. */
  @ParameterizedTest
  @CsvSource({
    "503, ServerBusy, false",
    "500, OperationTimedOut, false",
    "409, ContainerDisabled, true",
    "409, BlobBeingRehydrated, true",
    "409, BlobUsesCustomerSpecifiedEncryption, true",
    "409, InvalidBlobType, true",
    "409, SnapshotsPresent, true"
  })
  void whatPassesIsAnOutageAndWhatLastsARefusal(int status, String code, boolean lasts)
      throws Exception {
    HttpServer azure =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    azure.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("x-ms-error-code", code);
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    azure.start();
    try {
      String uri = "azblob://app?endpoint=http://127.0.0.1:" + azure.getAddress().getPort();
      assertThatThrownBy(() -> open(uri + "/locks", KEYED))
          .isInstanceOfSatisfying(
              StoreException.class, e -> assertThat(e.isRefusal()).isEqualTo(lasts))
          .hasMessageContaining(status + " " + code);
    } finally {
      azure.stop(0);
    }
  }

  @Test
  void theSecondaryEndpointIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("azblob://app", connectionString() + "-secondary"))
        .withMessageContaining("primary endpoint");
  }

  @ParameterizedTest
  @CsvSource({
    "azblob://, CONTAINER",
    "azblob://App, lower-case",
    "azblob://me:hunter2@app, CONTAINER",
    "azblob://app/a//b, prefix",
    "azblob://app/.., prefix",
    "azblob://app?acount=locks, no option",
    "azblob://app?account=other, is for another",
    "azblob://app?endpoint=127.0.0.1, endpoint"
  })
  void aWrongUriIsRefusedInOneLine(String uri, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open(uri, connectionString()))
        .withMessageContaining(words)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void aWrongConnectionStringIsNotQuoted() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("azblob://app", "hunter2"))
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("hunter2"));
  }
}
