package dev.locksmith.bench;

import com.azure.storage.blob.BlobContainerClientBuilder;
import dev.locksmith.testservers.DummyAwsAccount;
import dev.locksmith.testservers.StoreServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.awaitility.Awaitility;

/** Loopback servers in the place of cloud services. Each method starts one, and returns its URI. */
final class CloudStandIns {
  private static final String AZURITE_ACCOUNT = "UseDevelopmentStorage=true";

  private CloudStandIns() {}

  /** Keeps a process's SDKs from the user's own accounts, and from any metadata address. */
  static void confine(Map<String, String> environment, Path scratch) {
    environment.keySet().removeIf(name -> name.matches("(AWS|AZURE|CONSUL)_.*"));
    environment.putAll(DummyAwsAccount.ENVIRONMENT);
    environment.put("AWS_CONFIG_FILE", scratch.resolve("none").toString());
    environment.put("AWS_SHARED_CREDENTIALS_FILE", scratch.resolve("none").toString());
    environment.put("AZURE_STORAGE_CONNECTION_STRING", AZURITE_ACCOUNT);
  }

  static String dynamoDb(Servers servers) {
    return "dynamodb://locks?endpoint=http://" + servers.store("dynalite").address();
  }

  static String azureBlob(Servers servers) {
    String endpoint = "http://" + servers.store("azurite").address() + "/devstoreaccount1";
    new BlobContainerClientBuilder()
        .connectionString(AZURITE_ACCOUNT)
        .endpoint(endpoint)
        .containerName("locks")
        .buildClient()
        .create();
    return "azblob://locks?endpoint=" + endpoint;
  }

  static String s3(Servers servers) throws IOException {
    StoreServer server = servers.prepare("seaweedfs");
    String users =
        """
        {"identities": [
          {"name": "anonymous", "actions": ["Admin"]},
          {"name": "bench", "actions": ["Admin"], "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}
        ]}
        """
            .formatted(DummyAwsAccount.KEY, DummyAwsAccount.SECRET);
    server.launch("-s3.config=" + Files.writeString(server.dir().resolve("users.json"), users));
    String endpoint = "http://" + server.awaitReady().address();
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest makeBucket =
        HttpRequest.newBuilder(URI.create(endpoint + "/locks"))
            .PUT(HttpRequest.BodyPublishers.noBody())
            .build();
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () -> http.send(makeBucket, HttpResponse.BodyHandlers.discarding()).statusCode(),
            status -> status == 200);
    return "s3://locks?endpoint=" + endpoint;
  }

  static String kubernetes(Servers servers) throws IOException {
    StoreServer server = servers.prepare("kube-apiserver");
    String token = UUID.randomUUID().toString();
    Files.writeString(server.dir().resolve("tokens.csv"), token + ",bench,1,system:masters\n");
    // Given no certificate, the server makes its own in that folder.
    server
        .launch(
            "--etcd-servers=http://" + servers.store("etcd").address(),
            "--cert-dir=" + server.dir())
        .awaitReady();
    String kubeconfig =
        """
        current-context: bench
        contexts: [{name: bench, context: {cluster: bench, user: bench}}]
        clusters: [{name: bench, cluster: {server: "https://%s", certificate-authority: "%s"}}]
        users: [{name: bench, user: {token: "%s"}}]
        """
            .formatted(server.address(), server.dir().resolve("apiserver.crt"), token);
    return "kubernetes:///default?kubeconfig="
        + Files.writeString(server.dir().resolve("kubeconfig"), kubeconfig);
  }
}
