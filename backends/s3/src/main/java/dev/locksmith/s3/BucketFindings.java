package dev.locksmith.s3;

import static dev.locksmith.aws.AwsCalls.ONE_STEP;

import dev.locksmith.Finding;
import dev.locksmith.aws.AwsCalls;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ExpirationStatus;
import software.amazon.awssdk.services.s3.model.LifecycleExpiration;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import software.amazon.awssdk.services.s3.model.LifecycleRuleFilter;
import software.amazon.awssdk.services.s3.model.ReplicationConfiguration;
import software.amazon.awssdk.services.s3.model.ReplicationRule;
import software.amazon.awssdk.services.s3.model.ReplicationRuleFilter;
import software.amazon.awssdk.services.s3.model.ReplicationRuleStatus;

/** One look at the bucket's settings. */
// Rules may still have their prefix outside a filter, where the SDK has deprecated it.
@SuppressWarnings("deprecation")
final class BucketFindings {
  /** An object in one of these classes cannot be read until it is restored. */
  private static final Set<String> ARCHIVES = Set.of("GLACIER", "DEEP_ARCHIVE");

  /** More than the largest value with the longest key. */
  private static final long LARGEST_OBJECT = 34 * 1024;

  private final S3Client s3;
  private final BucketFolder folder;
  private final AwsCalls calls;
  private final List<Finding> findings = new ArrayList<>();

  BucketFindings(S3Client s3, BucketFolder folder, AwsCalls calls) {
    this.s3 = s3;
    this.folder = folder;
    this.calls = calls;
  }

  List<Finding> find() throws StoreException {
    List<LifecycleRule> rules =
        setting("lifecycle rules", "s3:GetLifecycleConfiguration", this::lifecycle)
            .orElse(List.of())
            .stream()
            .filter(this::reachesRecords)
            .toList();
    rules.stream().filter(BucketFindings::removesObjects).forEach(this::reportRemoval);
    if (setting("versioning", "s3:GetBucketVersioning", this::isVersioned).orElse(false)
        && rules.stream().allMatch(rule -> rule.noncurrentVersionExpiration() == null)) {
      findings.add(
          Finding.caution(
              "the bucket keeps a version for every renewal, and S3 throttles an object that has"
                  + " millions; restoring one could free a held lock",
              "use a bucket without versioning, or let noncurrent versions expire under "
                  + path()));
    }
    if (setting("replication", "s3:GetReplicationConfiguration", this::isReplicated)
        .orElse(false)) {
      findings.add(
          Finding.caution(
              "the locks are replicated to another bucket, later and without conditions: a client"
                  + " there, or a write replicated back, can make a second holder",
              "leave " + path() + " out of replication"));
    }
    return findings;
  }

  /** Gives nothing if the bucket or the store has no such setting, or if it is hidden from us. */
  private <T> Optional<T> setting(String name, String right, Supplier<T> request)
      throws StoreException {
    try {
      return Optional.of(request.get());
    } catch (AwsServiceException answer) {
      if (AwsCalls.isDenied(answer)) {
        findings.add(
            Finding.unchecked("this user may not see the bucket's " + name, "allow " + right));
      } else if (!Set.of(404, 405, 501).contains(answer.statusCode())) {
        throw calls.failure(answer);
      }
      return Optional.empty();
    } catch (RuntimeException e) {
      throw calls.failure(e);
    }
  }

  private List<LifecycleRule> lifecycle() {
    return s3.getBucketLifecycleConfiguration(
            get -> get.bucket(folder.bucket()).overrideConfiguration(ONE_STEP))
        .rules();
  }

  private boolean isVersioned() {
    return s3.getBucketVersioning(
                get -> get.bucket(folder.bucket()).overrideConfiguration(ONE_STEP))
            .status()
        == BucketVersioningStatus.ENABLED;
  }

  private boolean isReplicated() {
    ReplicationConfiguration replication =
        s3.getBucketReplication(get -> get.bucket(folder.bucket()).overrideConfiguration(ONE_STEP))
            .replicationConfiguration();
    return replication != null && replication.rules().stream().anyMatch(this::reachesRecords);
  }

  /** Records have no tags. */
  private boolean reachesRecords(LifecycleRule rule) {
    LifecycleRuleFilter filter =
        Objects.requireNonNullElse(
            rule.filter(), LifecycleRuleFilter.builder().prefix(rule.prefix()).build());
    boolean joined = filter.and() != null;
    Long above = joined ? filter.and().objectSizeGreaterThan() : filter.objectSizeGreaterThan();
    return rule.status() == ExpirationStatus.ENABLED
        && (joined ? filter.and().tags().isEmpty() : filter.tag() == null)
        && (above == null || above < LARGEST_OBJECT)
        && overlaps(Objects.toString(joined ? filter.and().prefix() : filter.prefix(), ""));
  }

  private boolean reachesRecords(ReplicationRule rule) {
    ReplicationRuleFilter filter =
        Objects.requireNonNullElse(
            rule.filter(), ReplicationRuleFilter.builder().prefix(rule.prefix()).build());
    boolean joined = filter.and() != null;
    return rule.status() == ReplicationRuleStatus.ENABLED
        && (joined ? filter.and().tags().isEmpty() : filter.tag() == null)
        && overlaps(Objects.toString(joined ? filter.and().prefix() : filter.prefix(), ""));
  }

  /** Records lie in the folder itself, and never in one below it. */
  private boolean overlaps(String rulePrefix) {
    return path().startsWith(rulePrefix)
        || (rulePrefix.startsWith(path()) && rulePrefix.indexOf('/', path().length()) < 0);
  }

  private static boolean removesObjects(LifecycleRule rule) {
    LifecycleExpiration expiry = rule.expiration();
    return (expiry != null
            && (expiry.date() != null || (expiry.days() != null && expiry.days() > 0)))
        || rule.transitions().stream()
            .anyMatch(move -> ARCHIVES.contains(String.valueOf(move.storageClassAsString())));
  }

  private void reportRemoval(LifecycleRule rule) {
    findings.add(
        Finding.unsafe(
            "the lifecycle rule %s deletes or archives objects under %s, timed holds and records among them"
                .formatted(Text.quoted(Objects.toString(rule.id(), "")), path()),
            "narrow that rule, or keep the locks under another prefix"));
  }

  private String path() {
    return folder.prefix() + "/";
  }
}
