package dev.locksmith.torture.rig;

import com.azure.storage.blob.BlobContainerClientBuilder;
import dev.locksmith.testservers.DummyAwsAccount;
import dev.locksmith.testservers.Ensemble;
import dev.locksmith.testservers.Routes;
import dev.locksmith.testservers.ScratchFiles;
import dev.locksmith.testservers.StoreServer;
import java.net.URI;
import java.nio.file.Path;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Stand-ins for the cloud stores. Each refuses to start without the dummy account that {@code
 * scripts/torture} exports, or an SDK would look for a real one.
 */
final class CloudEmulators {
  private static final String USERS =
      """
      {"identities": [{"name": "admin", "actions": ["Admin"], "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
      """
          .formatted(DummyAwsAccount.KEY, DummyAwsAccount.SECRET);

  private CloudEmulators() {}

  static Ensemble dynalite(Routes routes) {
    DummyAwsAccount.require();
    return new LoneServers(
        routes,
        "dynalite",
        1,
        "dynamodb://locks?endpoint=http://%s",
        server -> server.launch("--path", server.dir().resolve("data").toString()));
  }

  static Ensemble seaweed(Routes routes) {
    DummyAwsAccount.require();
    return new LoneServers(
        routes, "seaweedfs", 1, "s3://locks?endpoint=http://%s", CloudEmulators::launchWithBucket);
  }

  private static void launchWithBucket(StoreServer server) {
    Path users = ScratchFiles.write(server.dir().resolve("users.json"), USERS);
    server.launch("-s3.config=" + users).awaitReady();
    try (S3Client admin =
        S3Client.builder()
            .endpointOverride(URI.create("http://" + server.address()))
            .forcePathStyle(true)
            // It answers 500 until it has made its volumes.
            .overrideConfiguration(all -> all.retryStrategy(retries -> retries.maxAttempts(12)))
            .build()) {
      admin.createBucket(bucket -> bucket.bucket("locks"));
    }
  }

  static Ensemble azurite(Routes routes) {
    String account = System.getenv("AZURE_STORAGE_CONNECTION_STRING");
    if (account == null || !account.contains("BlobEndpoint=http://127.0.0.1:")) {
      throw new IllegalStateException("run this through scripts/torture, for its dummy account");
    }
    return new LoneServers(
        routes,
        "azurite",
        1,
        "azblob://app?endpoint=http://%s/locks",
        server ->
            new BlobContainerClientBuilder()
                .connectionString(account)
                .endpoint("http://" + server.launch().awaitReady().address() + "/locks")
                .containerName("app")
                .buildClient()
                .create());
  }
}
