package dev.locksmith.bench.load;

/** Who asks for which locks. */
public enum Shape {
  ONE_THREAD("1 thread", 1),
  MANY_THREADS("32 threads", 32),
  /** Each thread has a client of its own, and all want the same name. */
  ONE_NAME("8 clients", 8),
  /** One thread drives all connections, each with a name of its own. */
  MANY_CONNECTIONS("64 connections", 64);

  public final String label;
  final int callers;

  Shape(String label, int callers) {
    this.label = label;
    this.callers = callers;
  }
}
