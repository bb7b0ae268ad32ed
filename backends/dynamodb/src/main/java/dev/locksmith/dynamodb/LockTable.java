package dev.locksmith.dynamodb;

import static dev.locksmith.aws.AwsCalls.ONE_STEP;

import dev.locksmith.Finding;
import dev.locksmith.aws.AwsCalls;
import dev.locksmith.spi.StoreException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.MultiRegionConsistency;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TableStatus;

/** Makes the table, and judges its settings. */
final class LockTable {
  static final String PARTITION_KEY = "pk";
  static final String SORT_KEY = "sk";

  private static final List<KeySchemaElement> KEYS =
      List.of(key(PARTITION_KEY, KeyType.HASH), key(SORT_KEY, KeyType.RANGE));
  private static final List<AttributeDefinition> KEY_TYPES =
      List.of(textual(PARTITION_KEY), textual(SORT_KEY));

  /** A new table can take longer than the engine tries to connect, and the first job must run. */
  private static final Duration LONGEST_CREATION = Duration.ofSeconds(60);

  private static final Duration PAUSE = Duration.ofMillis(500);

  private final DynamoDbClient client;
  private final String name;
  private final AwsCalls calls;

  LockTable(DynamoDbClient client, String name, AwsCalls calls) {
    this.client = client;
    this.name = name;
    this.calls = calls;
  }

  /** Returns when the table exists and can keep locks safely. */
  void prepare() throws StoreException {
    TableDescription table = describe();
    if (table == null) {
      create();
    }
    long giveUpAt = System.nanoTime() + LONGEST_CREATION.toNanos();
    // Just after its creation, a table can still be described as missing.
    while (table == null || table.tableStatus() == TableStatus.CREATING) {
      if (System.nanoTime() - giveUpAt > 0) {
        throw StoreException.outage(calls.store() + " is still being created", null);
      }
      pause();
      table = describe();
    }
    if (!table.keySchema().equals(KEYS) || !table.attributeDefinitions().containsAll(KEY_TYPES)) {
      throw StoreException.refusal(
          "%s has other keys than the strings %s (partition) and %s (sort): name a new table"
              .formatted(calls.store(), PARTITION_KEY, SORT_KEY),
          null);
    }
    List<Finding> unsafe = replicationOf(table);
    if (!unsafe.isEmpty()) {
      throw StoreException.refusal(unsafe.get(0).problem() + ": " + unsafe.get(0).remedy(), null);
    }
  }

  /** Looks again, since a table can gain replicas while a client is connected. */
  List<Finding> inspect() throws StoreException {
    return replicationOf(calls.call(this::description));
  }

  private List<Finding> replicationOf(TableDescription table) {
    return table.replicas().isEmpty()
            || table.multiRegionConsistency() == MultiRegionConsistency.STRONG
        ? List.of()
        : List.of(
            Finding.unsafe(
                calls.store() + " is a global table, so each region can grant the same lock",
                "use a table without replicas, or one with multi-Region strong consistency"));
  }

  private @Nullable TableDescription describe() throws StoreException {
    try {
      return description();
    } catch (ResourceNotFoundException missing) {
      return null;
    } catch (RuntimeException e) {
      throw calls.failure(e);
    }
  }

  private TableDescription description() {
    return client.describeTable(ask -> ask.tableName(name).overrideConfiguration(ONE_STEP)).table();
  }

  private void create() throws StoreException {
    try {
      client.createTable(
          table ->
              table
                  .tableName(name)
                  .keySchema(KEYS)
                  .attributeDefinitions(KEY_TYPES)
                  .billingMode(BillingMode.PAY_PER_REQUEST)
                  .overrideConfiguration(ONE_STEP));
    } catch (ResourceInUseException taken) {
      // Another client is creating it.
    } catch (RuntimeException e) {
      if (e instanceof AwsServiceException answer && AwsCalls.isDenied(answer)) {
        throw StoreException.refusal(
            "%s does not exist: allow dynamodb:CreateTable, or create it with the string keys %s (partition) and %s (sort)"
                .formatted(calls.store(), PARTITION_KEY, SORT_KEY),
            e);
      }
      throw calls.failure(e);
    }
  }

  private void pause() throws StoreException {
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.outage("interrupted while " + calls.store() + " was created", e);
    }
  }

  private static KeySchemaElement key(String attribute, KeyType type) {
    return KeySchemaElement.builder().attributeName(attribute).keyType(type).build();
  }

  private static AttributeDefinition textual(String attribute) {
    return AttributeDefinition.builder()
        .attributeName(attribute)
        .attributeType(ScalarAttributeType.S)
        .build();
  }
}
