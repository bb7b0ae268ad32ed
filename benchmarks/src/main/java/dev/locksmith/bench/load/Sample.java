package dev.locksmith.bench.load;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * One round of one contender.
 *
 * @param latencies the time of each cycle, in nanoseconds
 * @param nanos from the start until the last cycle ended
 * @param evenness the cycles of the least served caller over those of the best served
 * @param inOrder false if clients that were queued one by one were served in another order
 */
public record Sample(Histogram latencies, long nanos, double evenness, boolean inOrder) {
  /** Sized for ten minutes at once, so that it never grows while it is timing. */
  public static Histogram histogram() {
    return new Histogram(TimeUnit.MINUTES.toNanos(10), 2);
  }

  static Sample of(List<Histogram> callers, long nanos) {
    Histogram all = histogram();
    callers.forEach(all::add);
    var cycles = callers.stream().mapToLong(Histogram::getTotalCount).summaryStatistics();
    return new Sample(all, nanos, (double) cycles.getMin() / cycles.getMax(), true);
  }

  /** Returns the cycles per second. */
  public double rate() {
    return latencies.getTotalCount() * 1e9 / nanos;
  }

  Sample withOrder(boolean inOrder) {
    return new Sample(latencies, nanos, evenness, inOrder);
  }

  String toLine() {
    ByteBuffer buffer = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
    int length = latencies.encodeIntoCompressedByteBuffer(buffer);
    String packed = Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
    return packed + " " + nanos + " " + evenness + " " + inOrder;
  }

  /** Reads what a worker printed. */
  public static Sample parse(String line) throws DataFormatException {
    String[] fields = line.split(" ", -1);
    ByteBuffer packed = ByteBuffer.wrap(Base64.getDecoder().decode(fields[0]));
    return new Sample(
        Histogram.decodeFromCompressedByteBuffer(packed, 0),
        Long.parseLong(fields[1]),
        Double.parseDouble(fields[2]),
        Boolean.parseBoolean(fields[3]));
  }
}
