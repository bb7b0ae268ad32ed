package dev.locksmith.torture.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.AsyncStore;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.Records;
import dev.locksmith.spi.Store;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreProvider;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import dev.locksmith.torture.history.Event.Kind;
import java.util.ServiceLoader;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Counts up in one record by compare-and-set. Its value is the count, and the call that wrote it.
 */
final class CounterTurns {
  private static final Records.Key KEY = new Records.Key("counter");

  /** Makes entries and snapshots large enough to span packets. */
  private static final String PADDING = " ".repeat(4_000);

  private final String client;
  private final WorkOrder order;
  private @Nullable Store store;

  CounterTurns(String client, WorkOrder order) {
    this.client = client;
    this.order = order;
  }

  void increment() {
    CallLog call = new CallLog(client).tell(Kind.READING);
    try {
      Records.Entry seen = read().entry();
      String before = seen == null ? "0 none" : new String(seen.value().bytes(), UTF_8).strip();
      call.tell(Kind.READ, before);
      long count = Long.parseLong(before.substring(0, before.indexOf(' '))) + 1;
      call = new CallLog(client).tell(Kind.WRITING, count);
      boolean won =
          write(seen, new Records.Value((count + " " + call.id + PADDING).getBytes(UTF_8)));
      call.tell(won ? Kind.WON : Kind.BEATEN);
    } catch (StoreException | CompletionException e) {
      call.tell(Kind.FAILED, e);
    }
  }

  private Records.Reading read() throws StoreException {
    return store() instanceof AsyncStore async
        ? async.records().read(KEY).join()
        : ((BlockingStore) store()).records().read(KEY);
  }

  private boolean write(Records.@Nullable Entry seen, Records.Value value) throws StoreException {
    if (store() instanceof AsyncStore async) {
      return (seen == null
              ? async.records().create(KEY, value)
              : async.records().replace(seen, value))
          .join();
    }
    Records records = ((BlockingStore) store()).records();
    return seen == null ? records.create(KEY, value) : records.replace(seen, value);
  }

  private Store store() throws StoreException {
    if (store == null) {
      StoreUri uri = StoreUri.parse(order.uri());
      store =
          ServiceLoader.load(StoreProvider.class).stream()
              .map(ServiceLoader.Provider::get)
              .filter(provider -> provider.schemes().contains(uri.scheme()))
              .findFirst()
              .orElseThrow()
              .open(uri, new StoreSettings(order.ttl(), client));
    }
    return store;
  }
}
