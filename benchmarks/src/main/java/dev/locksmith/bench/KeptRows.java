package dev.locksmith.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;

/** The latest report of each row, so that a rerun of some rows still gives whole tables. */
final class KeptRows {
  private final ObjectMapper json = new ObjectMapper();
  private final Path folder;

  KeptRows(Path folder) {
    this.folder = folder;
  }

  void put(Row row, RowReport report) throws IOException {
    Files.createDirectories(folder);
    json.writeValue(fileOf(row).toFile(), report);
  }

  Map<Row, RowReport> all() throws IOException {
    Map<Row, RowReport> reports = new EnumMap<>(Row.class);
    for (Row row : Row.values()) {
      if (Files.exists(fileOf(row))) {
        reports.put(row, json.readValue(fileOf(row).toFile(), RowReport.class));
      }
    }
    return reports;
  }

  private Path fileOf(Row row) {
    return folder.resolve(row + ".json");
  }
}
