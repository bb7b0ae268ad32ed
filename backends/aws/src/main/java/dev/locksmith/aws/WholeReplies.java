package dev.locksmith.aws;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Fails a successful reply whose connection ended early. The SDK would take the start of an object
 * for all of it, and a missing body for a missing item: either can make a held lock look free.
 */
final class WholeReplies implements ExecutionInterceptor {
  @Override
  public Optional<InputStream> modifyHttpResponseContent(
      Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
    SdkHttpResponse head = context.httpResponse();
    return head.statusCode() == 200
        ? context.responseBody().map(body -> new Counted(body, leastBytes(head)))
        : context.responseBody();
  }

  /** The transport checks chunks. A head that names no length may itself have been cut short. */
  private static long leastBytes(SdkHttpResponse head) {
    return head.firstMatchingHeader("Transfer-Encoding").equals(Optional.of("chunked"))
        ? 0
        : head.firstMatchingHeader("Content-Length")
            .filter(length -> length.matches("\\d{1,18}"))
            .map(Long::parseLong)
            .orElse(1L);
  }

  private static final class Counted extends FilterInputStream {
    private long missing;

    Counted(InputStream body, long leastBytes) {
      super(body);
      missing = leastBytes;
    }

    @Override
    public int read() throws IOException {
      int next = in.read();
      counted(next < 0 ? next : 1);
      return next;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return counted(in.read(into, offset, length));
    }

    private int counted(int count) throws EOFException {
      if (count < 0 && missing > 0) {
        throw new EOFException("its reply was cut short");
      }
      missing -= Math.max(count, 0);
      return count;
    }
  }
}
