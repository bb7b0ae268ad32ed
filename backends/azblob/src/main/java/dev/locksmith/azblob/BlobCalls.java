package dev.locksmith.azblob;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.Causes;
import dev.locksmith.support.StoreFailures;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import reactor.core.publisher.Mono;

/** Waits for the SDK's answers, and sorts its failures into outages and refusals. */
final class BlobCalls {
  /** A credential may try several sources, and start a program, before it has its first token. */
  static final Duration TOKEN_WAIT = Duration.ofSeconds(20);

  private static final HttpHeaderName ERROR_CODE = HttpHeaderName.fromString("x-ms-error-code");

  /** These come with 409 or 412, and tell of a state that lasts for hours, or for good. */
  private static final Set<String> LASTING_CONFLICTS =
      Set.of(
          "BlobArchived",
          "BlobBeingRehydrated",
          "BlobImmutableDueToLegalHold",
          "BlobImmutableDueToPolicy",
          "BlobUsesCustomerSpecifiedEncryption",
          "ContainerDisabled",
          "InvalidBlobType",
          "LeaseIdMissing",
          "SnapshotsPresent");

  private final StoreFailures failures;
  private final Duration firstWait;
  private volatile boolean hasAnswered;

  BlobCalls(String store, Duration firstWait) {
    failures = new StoreFailures(store, "the JVM's trust store");
    this.firstWait = firstWait;
  }

  String store() {
    return failures.store();
  }

  <T> T await(Mono<T> call) throws StoreException {
    Duration wait = hasAnswered ? StoreSettings.STEP_TIMEOUT : firstWait;
    T answer;
    try {
      answer = call.timeout(wait, Mono.empty()).block();
    } catch (RuntimeException e) {
      throw translate(e);
    }
    if (answer == null) {
      throw StoreException.outage(store() + " did not answer in time", null);
    }
    hasAnswered = true;
    return answer;
  }

  /** Returns Azure's name for what went wrong, or an empty string. */
  static String codeOf(Throwable failure) {
    return failure instanceof HttpResponseException http && http.getResponse() != null
        ? Objects.requireNonNullElse(http.getResponse().getHeaders().getValue(ERROR_CODE), "")
        : "";
  }

  private StoreException translate(RuntimeException failure) {
    if (failure instanceof ClientAuthenticationException) {
      // A credential that has worked may only be unable to reach its authority.
      String message = failures.describe(failure) + " (no Azure credential gave a token)";
      return hasAnswered
          ? StoreException.outage(message, failure)
          : StoreException.refusal(message, failure);
    }
    if (failure instanceof HttpResponseException http && http.getResponse() != null) {
      return ofAnswer(http.getResponse().getStatusCode(), codeOf(failure));
    }
    return Causes.root(failure) instanceof IllegalArgumentException
        ? StoreException.refusal(failures.describe(failure) + ": check the credential", null)
        : failures.unreachable(failure);
  }

  /** The SDK's own exception is left out, since it quotes what was signed. */
  private StoreException ofAnswer(int status, String code) {
    String said = "%s answered %d %s".formatted(store(), status, Text.printable(code)).strip();
    if (code.equals("ContainerNotFound")) {
      return StoreException.refusal(said + ": create the container", null);
    }
    if (status == 401 || status == 403) {
      return StoreException.refusal(
          said
              + ": check the credential, this host's clock and the account's firewall. Locks need"
              + " the role Storage Blob Data Contributor on the container, or a SAS with rwdl",
          null);
    }
    return status == 400 || status == 404 || status == 405 || LASTING_CONFLICTS.contains(code)
        ? StoreException.refusal(said, null)
        : StoreException.outage(said, null);
  }
}
