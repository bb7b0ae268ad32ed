package dev.locksmith.aws;

import dev.locksmith.recordlocks.DateHeader;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.support.Causes;
import dev.locksmith.support.StoreFailures;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.AwsServiceClientConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.http.SdkHttpResponse;

/** Makes the SDK's calls on one bucket or table, and says what their answers mean. */
public final class AwsCalls {
  /**
   * Every request needs this, since an application's client may retry for minutes, and no client
   * notices every reply that is cut short.
   */
  public static final AwsRequestOverrideConfiguration ONE_STEP =
      AwsRequestOverrideConfiguration.builder()
          .apiCallTimeout(StoreSettings.STEP_TIMEOUT)
          .addPlugin(
              client ->
                  client.overrideConfiguration(
                      settings -> settings.addExecutionInterceptor(new WholeReplies())))
          .build();

  private static final Set<String> WRONG_CREDENTIALS =
      Set.of(
          "ExpiredToken",
          "ExpiredTokenException",
          "IncompleteSignatureException",
          "InvalidAccessKeyId",
          "InvalidSignatureException",
          "InvalidToken",
          "MissingAuthenticationTokenException",
          "SignatureDoesNotMatch",
          "UnrecognizedClientException");
  private static final Set<String> MISSING = Set.of("NoSuchBucket", "ResourceNotFoundException");
  private static final Set<String> NEVER_ACCEPTED =
      Set.of(
          "AccountProblem",
          "AllAccessDisabled",
          "AuthorizationHeaderMalformed",
          "InvalidArgument",
          "InvalidBucketName",
          "InvalidObjectState",
          "InvalidRequest",
          "MethodNotAllowed",
          "NotImplemented",
          "PermanentRedirect",
          "ValidationException");

  private final String store;
  private final String region;
  private final String leastPolicy;
  private final StoreFailures failures;

  /**
   * Prepares the messages.
   *
   * @param resource such as "S3 bucket acme"
   * @param leastPolicy the actions and resources that a user must be allowed
   */
  public AwsCalls(String resource, AwsServiceClientConfiguration client, String leastPolicy) {
    region = String.valueOf(client.region());
    store =
        resource
            + client
                .endpointOverride()
                .map(url -> " at " + url.getAuthority())
                .orElse(" in " + region);
    this.leastPolicy = leastPolicy;
    failures = new StoreFailures(store, "ca");
  }

  /** Returns how messages name the bucket or table. */
  public String store() {
    return store;
  }

  /** Returns the answer to a request. */
  public <T> T call(Supplier<T> request) throws StoreException {
    try {
      return request.get();
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  /**
   * Sends a conditional write, and returns false if its condition certainly failed.
   *
   * @param isConflict recognises the service's answer to a condition that does not hold
   */
  public boolean write(Runnable request, Predicate<AwsServiceException> isConflict)
      throws StoreException {
    try {
      request.run();
      return true;
    } catch (RuntimeException e) {
      if (!(e instanceof AwsServiceException answer && isConflict.test(answer))) {
        throw failure(e);
      }
      if (!Objects.equals(answer.numAttempts(), 1)) {
        throw unknownOutcome();
      }
      return false;
    }
  }

  /** Returns the outage for a conflict that may have been with an earlier attempt of our own. */
  public StoreException unknownOutcome() {
    return StoreException.outage(store + " may have taken a write that it then refused", null);
  }

  /** Returns the store's time, within {@link DateHeader#CLOCK_ERROR}. */
  public Instant timeOf(SdkHttpResponse answer) throws StoreException {
    return DateHeader.timeOf(answer.firstMatchingHeader("Date").orElse(null), store);
  }

  /** Returns the service's code for an error, or the HTTP status if it gave none. */
  public static String codeOf(AwsServiceException answer) {
    String code = answer.awsErrorDetails() == null ? null : answer.awsErrorDetails().errorCode();
    return code == null ? "HTTP " + answer.statusCode() : code;
  }

  /** Says whether the user lacks a right. */
  public static boolean isDenied(AwsServiceException answer) {
    String code = codeOf(answer);
    return code.startsWith("AccessDenied") || code.equals("HTTP 403");
  }

  /** Classifies what the SDK threw. Whatever is not known to last is an outage. */
  public StoreException failure(RuntimeException failure) {
    if (failure instanceof AwsServiceException answer && answer.awsErrorDetails() != null) {
      return answered(answer);
    }
    if (failure instanceof ApiCallTimeoutException) {
      return StoreException.outage(store + " did not answer in time", failure);
    }
    return Causes.chain(failure).stream().anyMatch(IOException.class::isInstance)
        ? failures.unreachable(failure)
        : failures.classify(failure);
  }

  private StoreException answered(AwsServiceException answer) {
    String code = Text.printable(codeOf(answer));
    if (answer.isClockSkewException()) {
      return StoreException.outage(store + " finds this host's clock wrong (" + code + ")", null);
    }
    if (WRONG_CREDENTIALS.contains(code)) {
      // The service's own words can quote the request, with its session token.
      return StoreException.refusal(store + " refused the AWS credentials (" + code + ")", null);
    }
    if (isDenied(answer)) {
      return StoreException.refusal(store + " denied access: allow " + leastPolicy, answer);
    }
    if (MISSING.contains(code)) {
      return StoreException.refusal(store + " does not exist", answer);
    }
    SdkHttpResponse http = answer.awsErrorDetails().sdkHttpResponse();
    String home = http.firstMatchingHeader("x-amz-bucket-region").orElse(region);
    if (NEVER_ACCEPTED.contains(code) && !home.equals(region)) {
      return StoreException.refusal(
          store + " is in another region: use region=" + Text.printable(home), answer);
    }
    String words = Objects.requireNonNullElse(answer.awsErrorDetails().errorMessage(), "");
    String message =
        "%s answered %s%s"
            .formatted(
                store,
                code,
                words.lines().findFirst().map(line -> ": " + Text.printable(line)).orElse(""));
    return NEVER_ACCEPTED.contains(code)
        ? StoreException.refusal(message, answer)
        : StoreException.outage(message, answer);
  }
}
