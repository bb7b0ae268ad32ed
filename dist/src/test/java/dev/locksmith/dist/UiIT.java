package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code locksmithctl ui} as a process. The cli module tests its page. */
class UiIT {
  @AutoClose final Sandbox box = new Sandbox();

  @Test
  void itsLinkShowsALockOfAnotherProcess() throws Exception {
    Launched ui = box.start("locksmithctl", "ui", "-b", box.fileUri());
    box.run(box.fileUri(), "--hold-at-least 1h nightly", "true").exitsQuietly(0);
    box.awaitThat("the link is printed", () -> ui.out().endsWith("\n"));
    URI link = URI.create(ui.out().strip());
    HttpRequest state =
        HttpRequest.newBuilder(link.resolve("/api/state?search=&order=name&offset=0"))
            .header("Authorization", "Bearer " + link.getFragment())
            .build();
    HttpClient http = HttpClient.newHttpClient();

    box.awaitThat(
        "the lock is shown",
        () -> http.send(state, BodyHandlers.ofString()).body().contains("nightly"));
    box.start("locksmithctl", "ui", "-b", box.fileUri(), "--port", "" + link.getPort())
        .fails(69, "--port");
    ui.signal("INT");
    assertThat(ui.status()).isEqualTo(130);
  }
}
