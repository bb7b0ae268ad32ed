package dev.locksmith.server.log;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The stored form of entries and snapshots: a version byte, the fields, and a CRC-32C. Users' data
 * folders hold these bytes, so any change needs a new version that still reads the old.
 */
public final class LogFormat {
  public static final int VERSION = 1;

  private static final int BEGIN_EPOCH = 1;
  private static final int RESERVE_TOKENS = 2;
  private static final int PUT_SESSION = 3;
  private static final int END_SESSION = 4;
  private static final int PUT_HOLD = 5;

  private interface Fields {
    void writeTo(DataOutputStream out) throws IOException;
  }

  private LogFormat() {}

  public static byte[] encode(Entry entry) {
    return sealed(
        out -> {
          out.writeLong(entry.epoch());
          out.writeLong(entry.clockMillis());
          write(entry.changes(), out);
        });
  }

  public static Entry decodeEntry(byte[] bytes) throws IOException {
    DataInputStream in = unsealed(bytes);
    return new Entry(in.readLong(), in.readLong(), readChanges(in));
  }

  public static byte[] encode(LogState state) {
    List<Change> contents = new ArrayList<>();
    state.sessions().forEach(session -> contents.add(new Change.PutSession(session)));
    state.holds().forEach(hold -> contents.add(new Change.PutHold(hold)));
    return sealed(
        out -> {
          out.writeLong(state.cluster);
          out.writeLong(state.epoch);
          out.writeLong(state.epochNonce);
          out.writeUTF(state.leaderAddress);
          out.writeLong(state.clockMillis);
          out.writeLong(state.tokensEnd);
          out.writeLong(state.lastSessionId);
          write(contents, out);
        });
  }

  public static LogState decodeSnapshot(byte[] bytes) throws IOException {
    DataInputStream in = unsealed(bytes);
    LogState state = new LogState();
    state.cluster = in.readLong();
    state.epoch = in.readLong();
    state.epochNonce = in.readLong();
    state.leaderAddress = in.readUTF();
    state.clockMillis = in.readLong();
    state.tokensEnd = in.readLong();
    state.lastSessionId = in.readLong();
    readChanges(in).forEach(state::apply);
    return state;
  }

  private static void write(List<Change> changes, DataOutputStream out) throws IOException {
    out.writeInt(changes.size());
    for (Change change : changes) {
      if (change instanceof Change.BeginEpoch begin) {
        out.writeByte(BEGIN_EPOCH);
        out.writeLong(begin.nonce());
        out.writeUTF(begin.leaderAddress());
      } else if (change instanceof Change.ReserveTokens reserve) {
        out.writeByte(RESERVE_TOKENS);
        out.writeLong(reserve.wallMicros());
      } else if (change instanceof Change.PutSession put) {
        out.writeByte(PUT_SESSION);
        write(put.session(), out);
      } else if (change instanceof Change.EndSession end) {
        out.writeByte(END_SESSION);
        out.writeLong(end.id());
      } else if (change instanceof Change.PutHold put) {
        out.writeByte(PUT_HOLD);
        write(put.hold(), out);
      }
    }
  }

  private static void write(SessionRecord session, DataOutputStream out) throws IOException {
    out.writeLong(session.id());
    out.writeLong(session.key());
    out.writeInt(session.ttlMillis());
    out.writeUTF(session.owner());
    out.writeByte(session.scope().size());
    for (String name : session.scope()) {
      out.writeUTF(name);
    }
  }

  private static void write(HoldRecord hold, DataOutputStream out) throws IOException {
    out.writeLong(hold.token());
    out.writeUTF(hold.name());
    out.writeInt(hold.sharing());
    out.writeUTF(hold.owner());
    out.writeLong(hold.grantedAt());
    out.writeLong(hold.endsAt());
  }

  private static List<Change> readChanges(DataInputStream in) throws IOException {
    List<Change> changes = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      int type = in.readUnsignedByte();
      changes.add(
          switch (type) {
            case BEGIN_EPOCH -> new Change.BeginEpoch(in.readLong(), in.readUTF());
            case RESERVE_TOKENS -> new Change.ReserveTokens(in.readLong());
            case PUT_SESSION ->
                new Change.PutSession(
                    new SessionRecord(
                        in.readLong(), in.readLong(), in.readInt(), in.readUTF(), readScope(in)));
            case END_SESSION -> new Change.EndSession(in.readLong());
            case PUT_HOLD ->
                new Change.PutHold(
                    new HoldRecord(
                        in.readLong(),
                        in.readUTF(),
                        in.readInt(),
                        in.readUTF(),
                        in.readLong(),
                        in.readLong()));
            default -> throw new IOException("it has a change of unknown type " + type);
          });
    }
    return changes;
  }

  private static List<String> readScope(DataInputStream in) throws IOException {
    List<String> scope = new ArrayList<>();
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      scope.add(in.readUTF());
    }
    return List.copyOf(scope);
  }

  private static byte[] sealed(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeByte(VERSION);
      fields.writeTo(out);
      out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static DataInputStream unsealed(byte[] bytes) throws IOException {
    int length = bytes.length - Integer.BYTES;
    if (length < 1 || ByteBuffer.wrap(bytes).getInt(length) != checksum(bytes, length)) {
      throw new IOException("its checksum is wrong");
    }
    if (bytes[0] != VERSION) {
      throw new IOException(
          "it has format version %d, from a newer release; this one reads version %d"
              .formatted(Byte.toUnsignedInt(bytes[0]), VERSION));
    }
    return new DataInputStream(new ByteArrayInputStream(bytes, 1, length - 1));
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, length);
    return (int) checksum.getValue();
  }
}
