package dev.locksmith.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job gets what it would have got without the wrapper. */
@Execution(ExecutionMode.CONCURRENT)
class JobFidelityIT {
  /** Makes cron's environment, and names the wrapper as $run. */
  private static final String AS_CRON =
      """
      cron="env -i JAVA_HOME=$JAVA_HOME"
      ln -sf "$(command -v locksmithctl)" ctl # the checkout's path may have spaces
      run="$PWD/ctl run -b memory: job --"
      """;

  @AutoClose final Sandbox box = new Sandbox();

  @ParameterizedTest
  @ValueSource(strings = {"LC_ALL=C", "LC_ALL=C.UTF-8", "LANG=no_SUCH.locale"})
  void argumentsArriveUnchanged(String locale) {
    String script =
        """
        run="$cron $1 $run"
        set -- 'two words' '' '*' '$HOME' --help -- -b @file '${E0}' "it's" '"' 'a\\nb\\\\c\\c' %s \\
          "$(printf 'caf\\303\\251')" "$(printf 'caf\\351\\3771')" "$(printf 'a\\nb\\001\\201\\177')"
        printf '[%s]' "$@" >direct
        $run printf '[%s]' "$@" >wrapped
        cmp direct wrapped
        """;
    box.sh(AS_CRON + script, locale).exitsQuietly(0);
  }

  @Test
  void manyAndLongArgumentsArrive() {
    String script =
        """
        set -- $(seq 20000) "$(printf '\\303\\251%.0s' $(seq 30000))"
        printf '%s\\n' "$@" >direct
        $run printf '%s\\n' "$@" >wrapped
        cmp direct wrapped
        """;
    box.sh(AS_CRON + script).exitsQuietly(0);
  }

  @Test
  void environmentArrivesUnchangedWithOnlyTheLockAndTheToken() {
    String script =
        """
        set -- a.b=1 'c d= 2 ' E0=x IFS=x home=mine options=mine PWD=/stale _=under EMPTY= LC_ALL=C \\
          'BASH_FUNC_f%%=() { :; }' JAVA_TOOL_OPTIONS=-Xmx1k JDK_JAVA_OPTIONS=-bad 'Q=${HOME}\\_#' \\
          "$(printf 'caf\\303\\251=\\377\\n\\376')" "BIG=$(seq 20000)"
        $cron "$@" LOCKSMITH_LOCK=job /usr/bin/env -0 >direct
        $cron LOCKSMITH_TOKEN=outer LOCKSMITH_LOCK=outer "$@" $run /usr/bin/env -0 >wrapped
        head -z -n -1 wrapped | cmp - direct && tail -z -n 1 wrapped
        """;
    assertThat(box.sh(AS_CRON + script).exitsQuietly(0)).matches("LOCKSMITH_TOKEN=\\d+\0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--default-signal", "--ignore-signal=HUP,INT,QUIT,PIPE,USR1"})
  void signalDispositionsLimitsAndMaskAreInherited(String signals) {
    String script =
        """
        ulimit -S -n 333; umask 027
        set -- "$1" grep -hE '^(SigIgn|SigBlk|Umask|Max open)' /proc/self/status /proc/self/limits
        signals=$1; shift
        # Signals above 32 are the C library's own.
        env $signals "$@" | sed -E 's/^(SigIgn:).{9}/\\1/' >direct
        env $signals $run "$@" | sed -E 's/^(SigIgn:).{9}/\\1/' >wrapped
        diff direct wrapped
        """;
    box.sh(AS_CRON + script, signals).exitsQuietly(0);
  }

  @Test
  void tenMegabytesOfBinaryInputPassThroughCat() throws Exception {
    byte[] input = new byte[10_000_000];
    new Random(1).nextBytes(input);
    Files.write(box.dir.resolve("in"), input);

    box.sh(AS_CRON + "cat in | $cron $run sh -c 'tee /dev/stderr' >out 2>err").exitsQuietly(0);

    assertThat(box.dir.resolve("out")).hasBinaryContent(input);
    assertThat(box.dir.resolve("err")).hasBinaryContent(input);
  }

  @Test
  void jobHasOnlyItsStandardStreamsOpen() {
    String open = box.run("memory:", "job", "ls /proc/$$/fd; :").exitsQuietly(0);
    assertThat(open.lines()).containsExactly("0", "1", "2");
  }

  @Test
  void closedInputReadsAsEmpty() {
    assertThat(box.sh(AS_CRON + "$run wc -c <&-").exitsQuietly(0)).isEqualTo("0\n");
  }

  @Test
  void commandMayHaveAnEqualsSignAndNoInterpreterLine() {
    String script = "echo 'echo ran $1' >a=b; chmod +x a=b; $run ./a=b x=y";
    assertThat(box.sh(AS_CRON + script).exitsQuietly(0)).isEqualTo("ran x=y\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 75, 127, 255})
  void exitStatusIsTheJobs(int status) {
    box.run("memory:", "job", "exit " + status).exitsQuietly(status);
  }

  @Test
  void deathBySignalGives128PlusItsNumber() {
    box.run("memory:", "job", "kill -KILL $$").exitsQuietly(137);
  }
}
