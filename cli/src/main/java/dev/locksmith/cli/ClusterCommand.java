package dev.locksmith.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.locksmith.cli.program.ExitStatus;
import dev.locksmith.cli.program.Failure;
import dev.locksmith.cli.program.Program;
import dev.locksmith.cli.program.Table;
import dev.locksmith.cli.program.Wording;
import dev.locksmith.client.Cluster;
import dev.locksmith.support.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code locksmithctl cluster}. */
@Command(
    customSynopsis = {
      "locksmithctl cluster [OPTION...] status [--json]",
      "       locksmithctl cluster [OPTION...] add ID=HOST:PORT",
      "       locksmithctl cluster [OPTION...] remove ID",
      "       locksmithctl cluster [OPTION...] transfer ID",
      "       locksmithctl cluster [OPTION...] backup FILE"
    },
    description = {
      "Show or change the members of a server cluster, or back it up.",
      "  status     Show the role of each member. Exits with 69 without a majority.",
      "  add        Add a server that runs on an empty folder, by its peer address.",
      "  remove     Remove a member, alive or not.",
      "  transfer   Make a member the leader. No lease is lost.",
      "  backup     Write a new file for `locksmith restore`."
    })
final class ClusterCommand implements Callable<Integer> {
  /** For the shell's completion. */
  static final class Actions implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("status", "add", "remove", "transfer", "backup").iterator();
    }
  }

  private final BackendOption backend;

  @Parameters(
      paramLabel = "ACTION",
      completionCandidates = Actions.class,
      description = "One of the above, with its member or file.")
  private List<String> words = List.of();

  @Option(names = "--json", description = "Print the status as an array of objects.")
  private boolean json;

  ClusterCommand(BackendOption backend) {
    this.backend = backend;
  }

  @Override
  public Integer call() throws IOException {
    String action = words.isEmpty() ? "" : words.get(0);
    List<String> operands = words.stream().skip(1).toList();
    if (action.equals("add") && operands.size() == 1) {
      operands = List.of(operands.get(0).split("=", 2));
    }
    Cluster cluster = Cluster.at(backend.uri());
    if (action.equals("status") && operands.isEmpty()) {
      return print(cluster.status());
    } else if (action.equals("add") && operands.size() == 2) {
      cluster.add(operands.get(0), operands.get(1));
      return done(operands.get(0), "was added");
    } else if (action.equals("remove") && operands.size() == 1) {
      cluster.remove(operands.get(0));
      return done(operands.get(0), "was removed");
    } else if (action.equals("transfer") && operands.size() == 1) {
      cluster.transfer(operands.get(0));
      return done(operands.get(0), "is the leader");
    } else if (action.equals("backup") && operands.size() == 1) {
      return backUp(cluster, operands.get(0));
    }
    throw Failure.usage(
        "cluster takes: status, add ID=HOST:PORT, remove ID, transfer ID or backup FILE");
  }

  private int print(List<Cluster.Member> members) throws IOException {
    if (json) {
      printJson(members);
    } else {
      Table table = new Table("ID", "ROLE", "PEER ADDRESS");
      for (Cluster.Member member : members) {
        table.add(member.id(), member.role(), member.address().isEmpty() ? "-" : member.address());
      }
      table.print(Program.OUT);
    }
    if (!Cluster.hasMajority(members)) {
      Program.OUT.flush();
      throw new Failure(
          ExitStatus.UNAVAILABLE, "the cluster has no majority, so it grants nothing");
    }
    return ExitStatus.OK;
  }

  private static int backUp(Cluster cluster, String file) {
    try {
      cluster.backUp(Path.of(file));
    } catch (IOException e) {
      throw new Failure(
          ExitStatus.OUTPUT_FAILED,
          "cannot write " + Text.quoted(file) + ": " + Wording.whyNotWritten(e));
    }
    Program.OUT.println("the backup is in " + Text.quoted(file));
    return ExitStatus.OK;
  }

  private static int done(String id, String outcome) {
    Program.OUT.println("member " + Text.quoted(id) + " " + outcome);
    return ExitStatus.OK;
  }

  private static void printJson(List<Cluster.Member> members) throws IOException {
    try (JsonGenerator json = Json.generator(Program.OUT)) {
      json.writeStartArray();
      for (Cluster.Member member : members) {
        json.writeStartObject();
        json.writeStringField("id", member.id());
        json.writeStringField("role", member.role());
        json.writeStringField("address", member.address());
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    Program.OUT.println();
  }
}
