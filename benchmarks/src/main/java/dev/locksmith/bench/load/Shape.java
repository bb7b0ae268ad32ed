package dev.locksmith.bench.load;

/** Who asks for which locks. */
public enum Shape {
  ONE_THREAD("1 thread", 1),
  MANY_THREADS("32 threads", 32),
  /** Each thread has a client of its own, and all want the same name. */
  ONE_NAME("8 clients", 8),
  /** One thread drives all connections, each with a name of its own. */
  MANY_CONNECTIONS("64 connections", 64),
  /**
   * The threads share one client and one name. A round spans the two seconds for which our client
   * passes a lock among its own threads, and the rest that it then takes for other clients' sake.
   */
  CROWD("32 threads, one name", 32, 2.3),
  /** One client queues them all for one name, and serves them in turn. */
  WAITERS("1,000 waiters", 1_000);

  public final String label;
  public final int callers;
  public final double leastSeconds;

  Shape(String label, int callers) {
    this(label, callers, 0);
  }

  Shape(String label, int callers, double leastSeconds) {
    this.label = label;
    this.callers = callers;
    this.leastSeconds = leastSeconds;
  }
}
