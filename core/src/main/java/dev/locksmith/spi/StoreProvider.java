package dev.locksmith.spi;

import java.util.Set;

/**
 * Makes a backend available by URI. Found by {@link java.util.ServiceLoader}, so its constructor
 * runs for other backends' URIs too and must load no driver.
 */
public interface StoreProvider {
  /** Returns the schemes that it serves, in lower case, such as {@code jdbc:postgresql}. */
  Set<String> schemes();

  /**
   * Connects, as {@link StoreOpener#open} does.
   *
   * @throws IllegalArgumentException if the URI is wrong for this backend
   */
  Store open(StoreUri uri, StoreSettings settings) throws StoreException;
}
