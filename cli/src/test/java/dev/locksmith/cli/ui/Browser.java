package dev.locksmith.cli.ui;

import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import dev.locksmith.testservers.Installed;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** A headless Chromium from the path, which keeps off the network. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  /** Takes a folder for what Chromium leaves in its temporary one. */
  Browser(Path scratch) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run")
            .addArguments("--disable-background-networking", "--disable-component-update")
            .addArguments("--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900")
            .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .addArguments("--lang=en-US");
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .withEnvironment(Map.of("TMPDIR", scratch.toString()))
                .withTimeout(Duration.ofMinutes(1))
                .build(),
            options);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** Reads all matches in one step, between two updates of the page. */
  List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return ((List<?>) driver.executeScript(script, selector))
        .stream().map(String::valueOf).toList();
  }

  static void eventually(ThrowingRunnable assertion) {
    await().pollInSameThread().atMost(Duration.ofSeconds(90)).untilAsserted(assertion);
  }

  private static File onPath(String program) {
    Installed.require(program);
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
