package dev.locksmith.cli.program;

/**
 * The statuses that the commands give of their own, from sysexits.h and the shell where they can.
 */
public final class ExitStatus {
  public static final int OK = 0;
  public static final int USAGE = 64;
  public static final int UNAVAILABLE = 69;
  public static final int INTERNAL = 70;
  public static final int OUTPUT_FAILED = 74;
  public static final int BUSY = 75;
  public static final int LOST = 76;
  public static final int CANNOT_RUN = 126;
  public static final int NOT_FOUND = 127;

  private static final int SIGNAL_BASE = 128;
  private static final int LAST_SIGNAL = 64;

  private ExitStatus() {}

  /** Returns the status of a process that died by the signal with this number. */
  public static int ofSignal(int number) {
    return SIGNAL_BASE + number;
  }

  /** Says whether this is the status of a process that died by a signal. */
  public static boolean isOfSignal(int status) {
    return status > SIGNAL_BASE && status <= SIGNAL_BASE + LAST_SIGNAL;
  }
}
