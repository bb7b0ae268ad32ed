package dev.locksmith.spring.registry;

import dev.locksmith.Locks;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.util.ClassUtils;

/** Spring Integration's registry, in which a key's text is the name of an exclusive lock. */
@SuppressWarnings("rawtypes") // The interface has no type parameter before Spring Integration 7.
public final class LocksmithLockRegistry implements LockRegistry {
  private final Locks locks;
  private final Map<RegistryLock.Entrant, RegistryLock.Tenure> tenures = new ConcurrentHashMap<>();

  public LocksmithLockRegistry(Locks locks) {
    this.locks = locks;
  }

  @Override
  public Lock obtain(Object key) {
    // An identity differs from one JVM to the next, so that each would take a lock of its own.
    if (ClassUtils.getMethod(key.getClass(), "toString").getDeclaringClass() == Object.class) {
      throw new IllegalArgumentException(
          "a lock's key needs a toString of its own, which %s lacks"
              .formatted(key.getClass().getTypeName()));
    }
    return new RegistryLock(locks.lock(key.toString()), tenures);
  }
}
