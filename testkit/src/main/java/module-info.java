import org.jspecify.annotations.NullMarked;

/** Test support for users of Locksmith and authors of backends. */
@NullMarked
module dev.locksmith.testkit {
  requires static org.jspecify;
  requires transitive dev.locksmith;
  requires transitive org.junit.jupiter.api;
  requires org.assertj.core;
  requires org.bouncycastle.pkix;
  requires org.bouncycastle.provider;

  exports dev.locksmith.testkit;

  opens dev.locksmith.testkit to
      org.junit.platform.commons;

  uses dev.locksmith.spi.StoreProvider;
}
