package dev.locksmith.redis;

import dev.locksmith.spi.Address;

/** Knows where one master is. */
interface Locator {
  /** Returns the address for a new connection, asking whoever knows it. */
  Address locate();

  /** Returns the address that {@link #locate} last returned. */
  Address last();

  /** Returns the address for a step on an open connection. */
  default Address current() {
    return last();
  }

  /** Says whether {@link #current} must be called before each step, which may block. */
  default boolean isPolled() {
    return false;
  }

  /** See {@link RedisLink#expectNoSignOfFailover}. */
  default void expectNoSignOfFailover() {}

  /** Tells the locator that the last address may be wrong. */
  default void doubt() {}

  /** See {@link RedisLink#sentinelsVouch}. */
  default boolean vouches() {
    return false;
  }

  /** Gives an address that never changes, though its name is resolved for each connection. */
  static Locator of(Address address) {
    return new Locator() {
      @Override
      public Address locate() {
        return address;
      }

      @Override
      public Address last() {
        return address;
      }
    };
  }
}
