package dev.locksmith.examples;

import dev.locksmith.client.ClassicClient;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Two clients of the classic protocol take turns at one lock. Arguments: HOST PORT. */
public final class CallbackClient {
  private static final String TAG = "invoice/42";

  private CallbackClient() {}

  public static void main(String[] arguments) throws IOException {
    String host = arguments[0];
    int port = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 9000;
    CompletableFuture<String> firstGrant = new CompletableFuture<>();
    CompletableFuture<String> secondGrant = new CompletableFuture<>();

    try (ClassicClient first = connect(host, port, firstGrant);
        ClassicClient second = connect(host, port, secondGrant)) {
      first.acquire(TAG);
      System.out.println("first acquired " + firstGrant.join());

      // Asking never blocks: the grant comes to the callback.
      second.acquire(TAG);
      System.out.println("second is waiting");

      System.out.println("first releases");
      first.release(TAG);
      System.out.println("second acquired " + secondGrant.join());
      second.release(TAG);
    }
  }

  private static ClassicClient connect(String host, int port, CompletableFuture<String> grant)
      throws IOException {
    return ClassicClient.builder()
        .host(host)
        .port(port)
        .onAcquired(grant::complete)
        // The locks went with the connection: a real client stops its work here.
        .onDisconnected(() -> grant.completeExceptionally(new IOException("disconnected")))
        .connect();
  }
}
