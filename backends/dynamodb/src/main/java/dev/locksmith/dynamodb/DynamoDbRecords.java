package dev.locksmith.dynamodb;

import static dev.locksmith.aws.AwsCalls.ONE_STEP;
import static dev.locksmith.dynamodb.LockTable.PARTITION_KEY;
import static dev.locksmith.dynamodb.LockTable.SORT_KEY;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromB;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import dev.locksmith.aws.AwsCalls;
import dev.locksmith.recordlocks.DateHeader;
import dev.locksmith.spi.Page;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import dev.locksmith.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;

/**
 * Records as items. They share one partition key, so that a listing reads only what has its prefix.
 * No attribute is a number, so that no TTL setting of the table can delete an item.
 */
final class DynamoDbRecords implements Records {
  private static final AttributeValue PARTITION = fromS("locksmith");
  private static final String FORMAT = "1";
  private static final String UNCHANGED = "#version = :seen";
  private static final Map<String, String> VERSION = Map.of("#version", "version");

  private final DynamoDbClient client;
  private final String table;
  private final AwsCalls calls;

  DynamoDbRecords(DynamoDbClient client, String table, AwsCalls calls) {
    this.client = client;
    this.table = table;
    this.calls = calls;
  }

  @Override
  public Reading read(Key key) throws StoreException {
    GetItemRequest request =
        GetItemRequest.builder()
            .tableName(table)
            .key(primaryKey(key.text()))
            .consistentRead(true)
            .overrideConfiguration(ONE_STEP)
            .build();
    GetItemResponse found = calls.call(() -> client.getItem(request));
    return new Reading(
        found.item().isEmpty() ? null : entryOf(found.item()),
        calls.timeOf(found.sdkHttpResponse()));
  }

  @Override
  public boolean create(Key key, Value value) throws StoreException {
    return put(
        PutItemRequest.builder().conditionExpression("attribute_not_exists(" + SORT_KEY + ")"),
        key,
        value);
  }

  @Override
  public boolean replace(Entry seen, Value value) throws StoreException {
    return put(
        PutItemRequest.builder()
            .conditionExpression(UNCHANGED)
            .expressionAttributeNames(VERSION)
            .expressionAttributeValues(Map.of(":seen", fromS(seen.version()))),
        seen.key(),
        value);
  }

  private boolean put(PutItemRequest.Builder conditional, Key key, Value value)
      throws StoreException {
    Map<String, AttributeValue> item = new HashMap<>(primaryKey(key.text()));
    item.put("format", fromS(FORMAT));
    item.put("version", fromS(UUID.randomUUID().toString()));
    item.put("value", fromB(SdkBytes.fromByteArray(value.bytes())));
    PutItemRequest request =
        conditional.tableName(table).item(item).overrideConfiguration(ONE_STEP).build();
    return write(() -> client.putItem(request));
  }

  @Override
  public boolean delete(Entry seen) throws StoreException {
    DeleteItemRequest request =
        DeleteItemRequest.builder()
            .tableName(table)
            .key(primaryKey(seen.key().text()))
            .conditionExpression(UNCHANGED)
            .expressionAttributeNames(VERSION)
            .expressionAttributeValues(Map.of(":seen", fromS(seen.version())))
            .overrideConfiguration(ONE_STEP)
            .build();
    return write(() -> client.deleteItem(request));
  }

  private boolean write(Runnable request) throws StoreException {
    return calls.write(request, ConditionalCheckFailedException.class::isInstance);
  }

  @Override
  public Page<Entry> list(String prefix, @Nullable String cursor) throws StoreException {
    QueryRequest.Builder query =
        QueryRequest.builder()
            .tableName(table)
            .consistentRead(true)
            .limit(MOST_PER_PAGE)
            .exclusiveStartKey(cursor == null ? null : primaryKey(cursor))
            .overrideConfiguration(ONE_STEP);
    // DynamoDB takes no empty text in a condition on a key.
    if (prefix.isEmpty()) {
      query
          .keyConditionExpression(PARTITION_KEY + " = :ours")
          .expressionAttributeValues(Map.of(":ours", PARTITION));
    } else {
      query
          .keyConditionExpression(
              PARTITION_KEY + " = :ours AND begins_with(" + SORT_KEY + ", :prefix)")
          .expressionAttributeValues(Map.of(":ours", PARTITION, ":prefix", fromS(prefix)));
    }
    QueryResponse page = calls.call(() -> client.query(query.build()));
    List<Entry> entries = new ArrayList<>();
    for (Map<String, AttributeValue> item : page.items()) {
      entries.add(entryOf(item));
    }
    Map<String, AttributeValue> last = page.lastEvaluatedKey();
    return new Page<>(entries, last.isEmpty() ? null : text(last, SORT_KEY));
  }

  @Override
  public Duration clockError() {
    return DateHeader.CLOCK_ERROR;
  }

  private Entry entryOf(Map<String, AttributeValue> item) throws StoreException {
    String key = text(item, SORT_KEY);
    String format = text(item, "format");
    String version = text(item, "version");
    AttributeValue value = item.get("value");
    if (format.equals(FORMAT) && !version.isEmpty() && value != null && value.b() != null) {
      return new Entry(new Key(key), new Value(value.b().asByteArray()), version);
    }
    String what = "the item " + Text.quoted(key) + " in " + calls.store();
    throw format.matches("[2-9]|[1-9]\\d+")
        ? StoreException.newerFormat(what)
        : StoreException.refusal(what + " is not one of Locksmith's: move it away", null);
  }

  /** Gives an empty text for an attribute that is missing or of another type. */
  private static String text(Map<String, AttributeValue> item, String attribute) {
    AttributeValue value = item.get(attribute);
    return value == null ? "" : Objects.requireNonNullElse(value.s(), "");
  }

  private static Map<String, AttributeValue> primaryKey(String key) {
    return Map.of(PARTITION_KEY, PARTITION, SORT_KEY, fromS(key));
  }
}
