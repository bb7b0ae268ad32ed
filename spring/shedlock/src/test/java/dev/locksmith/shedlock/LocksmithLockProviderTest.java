package dev.locksmith.shedlock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.locksmith.Locks;
import dev.locksmith.testkit.EmbeddedServer;
import java.time.Duration;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.test.support.AbstractExtensibleLockProviderIntegrationTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** ShedLock's own suite, against the lock server. */
class LocksmithLockProviderTest extends AbstractExtensibleLockProviderIntegrationTest {
  private static EmbeddedServer server;

  private final Locks locks = Locks.connect(server.uri());

  @BeforeAll
  static void startServer() {
    server = EmbeddedServer.start();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void clear() throws InterruptedException {
    locks.close();
    try (Locks cleaner = Locks.connect(server.uri())) {
      cleaner.evict(LOCK_NAME1);
    }
  }

  @Override
  protected ExtensibleLockProvider getLockProvider() {
    return new LocksmithLockProvider(locks);
  }

  /** The limit is far below any lockAtMostFor that the suite unlocks early. */
  @Override
  protected void assertUnlocked(String name) {
    await().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(5)).until(() -> !isTaken(name));
  }

  @Override
  protected void assertLocked(String name) {
    assertThat(isTaken(name)).isTrue();
  }

  private boolean isTaken(String name) {
    return locks.list().stream().anyMatch(lock -> lock.name().equals(name));
  }

  /** The suite's own way to allow a store its granularity: a hold may end 2 s late. */
  @Test
  @Override
  public void shouldLockAtLeastFor() throws InterruptedException {
    doTestShouldLockAtLeastFor(2_000);
  }

  @Test
  void aLostLockCannotBeExtendedAndUnlocksQuietly() {
    SimpleLock extended = getLockProvider().lock(lockConfig(LOCK_NAME1)).orElseThrow();
    SimpleLock unlocked = getLockProvider().lock(lockConfig("other")).orElseThrow();
    locks.close();
    assertThat(extended.extend(Duration.ofMinutes(1), Duration.ZERO)).isEmpty();
    unlocked.unlock();
  }
}
