package dev.locksmith.spi;

/** Connects to one particular store. */
@FunctionalInterface
public interface StoreOpener {
  /**
   * Makes one attempt to connect, and checks the credentials and that the store is safe to use. On
   * failure it must leave nothing open: after an outage the engine calls it again.
   */
  Store open(StoreSettings settings) throws StoreException;
}
