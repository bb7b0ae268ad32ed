package dev.locksmith.azblob;

import com.azure.core.http.HttpClient;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.BlobServiceVersion;
import dev.locksmith.spi.BlockingStore;
import dev.locksmith.spi.StoreException;
import dev.locksmith.spi.StoreSettings;
import dev.locksmith.spi.StoreUri;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns {@code azblob://CONTAINER[/PREFIX]} and the environment into a client. */
final class ContainerUri {
  static final String CONNECTION_STRING = "AZURE_STORAGE_CONNECTION_STRING";

  private static final Pattern CONTAINER =
      Pattern.compile("azblob://((?=[^/]{3,63}(?:/|$))[a-z0-9]+(?:-[a-z0-9]+)*)(?:/.*)?");

  private ContainerUri() {}

  static BlockingStore open(StoreUri uri, Map<String, String> environment, StoreSettings settings)
      throws StoreException {
    uri.allowOnly(List.of("account", "endpoint"));
    Matcher container = CONTAINER.matcher(uri.toString());
    if (!container.matches() || uri.user().isPresent() || uri.password().isPresent()) {
      throw new IllegalArgumentException(
          "the URI must be azblob://CONTAINER[/PREFIX], where a container's name is 3 to 63"
              + " lower-case letters, digits and single hyphens");
    }
    BlobNames names = BlobNames.under(uri.path());
    Optional<String> account = option(uri, "account", "[a-z0-9]{3,24}", "a storage account's name");
    Optional<String> endpoint =
        option(uri, "endpoint", "https?://[\\w.:\\[\\]-]+(/\\w*)?/?", "the Blob service's URL");
    String secret = environment.getOrDefault(CONNECTION_STRING, "").strip();

    HttpClient transport = new ProbingTransport();
    // An emulator refuses versions that are newer than itself, and locks need nothing later.
    BlobContainerClientBuilder builder =
        new BlobContainerClientBuilder()
            .httpClient(transport)
            .serviceVersion(BlobServiceVersion.V2021_12_02);
    if (secret.isEmpty()) {
      builder
          .endpoint(secureEndpoint(account, endpoint))
          .credential(
              new DefaultAzureCredentialBuilder()
                  .httpClient(transport)
                  .executorService(ProbingTransport.THREADS)
                  .build());
    } else {
      useConnectionString(builder, secret);
      endpoint.ifPresent(builder::endpoint);
    }
    BlobContainerClient client = builder.containerName(container.group(1)).buildClient();
    if (account.isPresent() && !account.get().equals(client.getAccountName())) {
      // Locks in another account would exclude nobody.
      throw new IllegalArgumentException(
          "the URI names the account %s, but %s is for another"
              .formatted(account.get(), endpoint.isPresent() ? "its endpoint" : CONNECTION_STRING));
    }
    Duration firstWait = secret.isEmpty() ? BlobCalls.TOKEN_WAIT : StoreSettings.STEP_TIMEOUT;
    return BlobRecords.openLocks(client, names, firstWait, settings);
  }

  private static Optional<String> option(StoreUri uri, String name, String form, String meaning) {
    Optional<String> value = uri.option(name);
    if (value.isPresent() && !value.get().matches(form)) {
      throw new IllegalArgumentException("the URI's %s must be %s".formatted(name, meaning));
    }
    return value;
  }

  private static String secureEndpoint(Optional<String> account, Optional<String> endpoint) {
    return endpoint
        .or(() -> account.map(name -> "https://" + name + ".blob.core.windows.net"))
        .filter(url -> url.startsWith("https:"))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "azblob: needs %s in the environment, or else ?account=NAME or an https endpoint"
                        .formatted(CONNECTION_STRING)));
  }

  private static void useConnectionString(BlobContainerClientBuilder builder, String secret) {
    try {
      builder.connectionString(secret);
    } catch (RuntimeException mayQuoteTheKey) {
      throw new IllegalArgumentException(
          CONNECTION_STRING + " is not a connection string for the Blob service");
    }
  }
}
