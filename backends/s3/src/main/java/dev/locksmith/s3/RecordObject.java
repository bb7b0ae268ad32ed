package dev.locksmith.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.spi.Records;
import dev.locksmith.spi.StoreException;
import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The content of a record's object: the line {@code locksmith 1 ID KEY}, and then the value. An
 * ETag may be a hash of the content, so the id is new for each write.
 */
final class RecordObject {
  /** The first line has under 1,000 bytes, even if every byte of the key is escaped. */
  static final int MOST_BYTES = 1000 + Records.Value.MOST_BYTES;

  private static final Pattern HEAD = Pattern.compile("locksmith 1 \\S+ (\\S+)\n");
  private static final Pattern NEWER = Pattern.compile("locksmith ([2-9]|[1-9]\\d+)\\s");

  private RecordObject() {}

  static byte[] encode(Records.Key key, Records.Value value) {
    String head = "locksmith 1 " + UUID.randomUUID() + " " + URLEncoder.encode(key.text(), UTF_8);
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    content.writeBytes((head + "\n").getBytes(UTF_8));
    content.writeBytes(value.bytes());
    return content.toByteArray();
  }

  /** Reads an object's content. Messages call the object {@code what}. */
  static Records.Entry decode(byte[] content, String etag, String what) throws StoreException {
    String text = new String(content, ISO_8859_1);
    if (NEWER.matcher(text).lookingAt()) {
      throw StoreException.newerFormat(what);
    }
    Matcher head = HEAD.matcher(text);
    String foreign = what + " is not one of Locksmith's: move it away";
    if (!head.lookingAt() || content.length > MOST_BYTES) {
      throw StoreException.refusal(foreign, null);
    }
    try {
      return new Records.Entry(
          new Records.Key(URLDecoder.decode(head.group(1), UTF_8)),
          new Records.Value(Arrays.copyOfRange(content, head.end(), content.length)),
          etag);
    } catch (IllegalArgumentException e) {
      throw StoreException.refusal(foreign, e);
    }
  }
}
