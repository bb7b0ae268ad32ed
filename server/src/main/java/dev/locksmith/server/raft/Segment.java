package dev.locksmith.server.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;

/**
 * One file of Ratis's log, read more strictly than Ratis reads it: a header, then entries of a
 * varint length, a body and a CRC-32C, then zeros.
 */
final class Segment {
  final Path file;
  final List<LogEntryProto> entries = new ArrayList<>();

  private final byte[] bytes;
  private int goodBytes;

  Segment(Path file) throws IOException {
    this.file = file;
    bytes = Files.readAllBytes(file);
    int header = SegmentedRaftLogFormat.getHeaderLength();
    if (bytes.length < header || SegmentedRaftLogFormat.matchHeader(bytes, 0, header) < header) {
      return;
    }
    goodBytes = header;
    for (int size = entrySizeAt(goodBytes); size > 0; size = entrySizeAt(goodBytes)) {
      CodedInputStream in = CodedInputStream.newInstance(bytes, goodBytes, size);
      entries.add(LogEntryProto.parseFrom(in.readBytes()));
      goodBytes += size;
    }
  }

  /** Says whether anything but zeros follows the last good entry. */
  boolean hasBadBytes() {
    return !SegmentedRaftLogFormat.isTerminator(bytes, goodBytes, bytes.length - goodBytes);
  }

  /** A write that was cut short has no whole entry after it. */
  boolean hasEntryAfterBadBytes() {
    for (int at = goodBytes + 1; at < bytes.length; at++) {
      if (entrySizeAt(at) > 0) {
        return true;
      }
    }
    return false;
  }

  void cutBadBytes() throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(goodBytes).force(true);
    }
  }

  /** Returns the size of the whole, intact entry there, or 0. */
  private int entrySizeAt(int at) {
    if (at >= bytes.length || bytes[at] == 0) {
      return 0;
    }
    CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
    long checked;
    try {
      checked = Integer.toUnsignedLong(in.readRawVarint32()) + in.getTotalBytesRead();
    } catch (IOException notALength) {
      return 0;
    }
    if (at + checked + Integer.BYTES > bytes.length) {
      return 0;
    }
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, at, (int) checked);
    boolean intact = ByteBuffer.wrap(bytes).getInt(at + (int) checked) == (int) checksum.getValue();
    return intact ? (int) checked + Integer.BYTES : 0;
  }
}
