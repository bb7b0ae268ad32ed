package dev.locksmith.server.raft;

import java.io.IOException;

/**
 * This member's promise to read a log format from now on. It is kept in the data folder, which an
 * earlier release then refuses, so the member cannot go back on it.
 */
final class FormatPledge {
  private final DataFolder folder;
  private int additionsUnderWay;

  FormatPledge(DataFolder folder) {
    this.folder = folder;
  }

  /** Returns the latest format that this member has pledged. */
  synchronized int format() {
    return folder.format();
  }

  /** Refuses while this member adds another, which was not asked for that format. */
  synchronized void give(int version) throws IOException {
    if (version > folder.format() && additionsUnderWay > 0) {
      throw new IOException("it is adding a member");
    }
    folder.raiseFormat(version);
  }

  /** Returns the format that the new member must pledge. Call {@link #endAddition} afterwards. */
  synchronized int beginAddition() {
    additionsUnderWay++;
    return folder.format();
  }

  synchronized void endAddition() {
    additionsUnderWay--;
  }
}
