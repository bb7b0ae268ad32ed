package dev.locksmith.spring;

/** Hears of locked calls. Locks are known by their templates, of which there are few. */
interface Meters {
  Meters NONE = new Meters() {};

  default void asked(String template, String outcome, long nanos) {}

  default void held(String template, long nanos) {}

  default void lost(String template) {}

  default void fired(String template, String outcome) {}
}
