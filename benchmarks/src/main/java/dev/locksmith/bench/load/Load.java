package dev.locksmith.bench.load;

import java.time.Duration;

/** Runs cycles for a time. It keeps its connections from one round to the next. */
interface Load {
  Sample run(Shape shape, Duration time) throws Exception;
}
