package dev.locksmith.torture.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.locksmith.torture.history.Event;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The events of a run so far, in the order in which they reached the rig. A file has them too. */
final class EventLog implements AutoCloseable {
  private final List<Event> events = new ArrayList<>();
  private final PrintStream file;

  EventLog(Path path) throws IOException {
    file = new PrintStream(Files.newOutputStream(path), false, UTF_8);
  }

  synchronized void add(Event event) {
    events.add(event);
    file.print(event + "\n");
  }

  /** Adds an event of the rig's own. */
  void note(Event.Kind kind, Object... words) {
    add(Event.now(Event.RIG, kind, words));
  }

  synchronized int size() {
    return events.size();
  }

  /** Returns those that came after the log had this size. */
  synchronized List<Event> after(int size) {
    return List.copyOf(events.subList(size, events.size()));
  }

  @Override
  public void close() {
    file.close();
  }
}
