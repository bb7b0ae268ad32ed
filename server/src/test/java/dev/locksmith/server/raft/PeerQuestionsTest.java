package dev.locksmith.server.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asks a member as release 0.2.0 does, with none of its code. The requests must never change. */
class PeerQuestionsTest implements MethodDescriptor.Marshaller<String> {
  private ManagedChannel channel;

  @Test
  void aMemberAnswersEachQuestion(@TempDir Path dir) throws Exception {
    try (InProcessMembers members = new InProcessMembers(dir)) {
      members.start("a");
      channel =
          NettyChannelBuilder.forTarget(members.peerAddresses.get("a"))
              .proxyDetector(address -> null)
              .usePlaintext()
              .build();
      try {
        FoundingGroups groups = new FoundingGroups(members.config("b").cluster());
        String group = groups.newId().getUuid().toString();
        assertThat(ask("locksmith.Founding/Offer", "a " + group)).isEqualTo(group);
        assertThat(ask("locksmith.Identity/Get", "a ")).isEqualTo("0");
        assertThat(ask("locksmith.HandOver/Prepare", "a ")).isEmpty();
        assertThat(ask("locksmith.Formats/Pledge", "a 1")).isEqualTo("3");
        assertThat(dir.resolve("a/member")).content().startsWith("format=1\n");
        assertThat(ask("locksmith.Formats/Pledge", "a 3")).isEqualTo("3");
        assertThat(dir.resolve("a/member")).content().startsWith("format=3\n");
        assertThatThrownBy(() -> ask("locksmith.Identity/Get", "b "))
            .hasMessageEndingWith("named a");
      } finally {
        channel.shutdownNow();
      }
    }
  }

  private String ask(String method, String request) {
    MethodDescriptor<String, String> descriptor =
        MethodDescriptor.newBuilder(this, this)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(method)
            .build();
    return ClientCalls.blockingUnaryCall(channel, descriptor, CallOptions.DEFAULT, request);
  }

  @Override
  public InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  @Override
  public String parse(InputStream bytes) {
    try {
      return new String(bytes.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
