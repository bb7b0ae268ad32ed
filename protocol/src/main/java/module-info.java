import org.jspecify.annotations.NullMarked;

/** The lock server's wire formats. */
@NullMarked
module dev.locksmith.protocol {
  requires static org.jspecify;

  exports dev.locksmith.protocol;
}
