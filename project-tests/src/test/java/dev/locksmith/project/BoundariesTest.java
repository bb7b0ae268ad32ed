package dev.locksmith.project;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may know whom. A "part" is a package directly under dev.locksmith, with all below it. */
class BoundariesTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.locksmith");

  /** The API, the SPI and the shared plumbing, which are all that core exports. */
  private static final String API = "api";

  /** What a part may use unless it is listed below, so a new backend needs no entry. */
  private static final Set<String> OF_A_BACKEND = Set.of(API);

  private static final Map<String, Set<String>> MAY_USE =
      Map.ofEntries(
          Map.entry(API, Set.of("engine", "file")),
          Map.entry("engine", Set.of(API)),
          Map.entry("file", Set.of(API)),
          Map.entry("memory", Set.of(API)),
          Map.entry("protocol", Set.of()),
          Map.entry("tls", Set.of(API)),
          Map.entry("client", Set.of(API, "protocol", "tls")),
          Map.entry("server", Set.of(API, "protocol", "tls")),
          Map.entry("etcd", Set.of(API, "http")),
          Map.entry("consul", Set.of(API, "http")),
          Map.entry("s3", Set.of(API, "aws")),
          Map.entry("dynamodb", Set.of(API, "aws")),
          Map.entry("cli", Set.of(API, "client", "cron", "gateway")),
          Map.entry("spring", Set.of(API, "jdbc", "redis", "mongodb", "shedlock")),
          Map.entry("testkit", Set.of(API, "client", "server")));

  /** What the packages that pure code may use offer by way of files, threads, clocks and chance. */
  private static final Pattern IMPURE =
      Pattern.compile(
          """
          java\\.io\\.(File|RandomAccessFile|Console|PrintStream|PrintWriter).*
          | java\\.lang\\.(System\\.(?!arraycopy)|Thread|Runtime\\.|Process|Math\\.random).*
          | java\\.lang\\.Object\\.(wait|notify|notifyAll)
          | java\\.time\\.(Clock.* | InstantSource.* | .*\\.now)
          | java\\.util\\.(Timer|Date|Calendar|Random|SplittableRandom|UUID\\.randomUUID).*
          | java\\.util\\..*\\.(parallel|parallelStream)
          | java\\.util\\.concurrent\\.(?!TimeUnit\\.|CompletableFuture\\.|.*Exception\\.).*
          | java\\.util\\.concurrent\\.TimeUnit\\.(sleep|timed.*)
          | java\\.util\\.concurrent\\.CompletableFuture\\.(.*Async|.*Timeout|delayedExecutor|get|join)
          | dev\\.locksmith\\.(spi\\.Moment\\.now | support\\.(?!Text\\.|Causes\\.|DerivedNames\\.).*)
          """,
          Pattern.COMMENTS);

  @Test
  void eachPartUsesOnlyThePartsBelowIt() {
    assertThat(PRODUCT.stream().map(BoundariesTest::part).distinct())
        .contains("engine", "client", "server", "redis", "zookeeper", "cli", "spring");
    assertThat(
            PRODUCT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> !mayUse(use.getOriginClass(), use.getTargetClass()))
                .map(use -> use.getDescription()))
        .isEmpty();
  }

  /** Makes each new public type a decision, and each removal a visible break. */
  @Test
  void publishesExactlyTheListedTypes() throws IOException {
    assertThat(
            PRODUCT.stream()
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(type -> type.isTopLevelClass() && isForUsers(type.getPackageName()))
                .map(JavaClass::getName))
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(Path.of("public-types.txt")));
  }

  /** The top package of each library. Those below are hidden by its module-info. */
  private static boolean isForUsers(String name) {
    return name.matches(
        "dev\\.locksmith(\\.(?!(engine|support|file|memory|http|aws|server|cli|gateway|testservers)$)\\w+)?");
  }

  @ParameterizedTest
  @ValueSource(strings = {API, "engine", "file", "memory", "protocol", "client"})
  void needsNoLibrary(String part) {
    classes()
        .that(describe("are in " + part, type -> part(type).equals(part)))
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.locksmith..", "java..", "javax..", "jdk.net", "org.jspecify..")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "protocol",
        "server.table",
        "server.log",
        "server.node",
        "client.session",
      })
  void isPure(String name) {
    String pure = "dev.locksmith." + name;
    classes()
        .that()
        .resideInAPackage(pure)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                "java.io",
                "java.lang",
                "java.lang.annotation",
                "java.nio",
                "java.nio.charset",
                "java.time",
                "java.util",
                "java.util.concurrent",
                "java.util.function",
                "java.util.stream",
                "java.util.zip",
                "org.jspecify.annotations",
                "dev.locksmith",
                "dev.locksmith.spi",
                "dev.locksmith.support",
                "dev.locksmith.protocol",
                "dev.locksmith.server.table",
                "dev.locksmith.server.log",
                pure))
        .check(PRODUCT);
    noClasses()
        .that()
        .resideInAPackage(pure)
        .should()
        .accessTargetWhere(describe("is a file, thread, clock or chance", BoundariesTest::isImpure))
        .check(PRODUCT);
  }

  @Test
  void theRulesOfLocksOnRecordsArePure() {
    noClasses()
        .that()
        .haveNameMatching(".*\\.recordlocks\\.(Recorded.*|StoreTime|LockRecordFormat|WaiterPace)")
        .should()
        .accessTargetWhere(describe("is a file, thread, clock or chance", BoundariesTest::isImpure))
        .check(PRODUCT);
  }

  /** The simulation can run only what takes its time from the engine's timeline. */
  @Test
  void theEngineHasOneSourceOfTime() {
    Pattern ownTime =
        Pattern.compile(
            """
            java\\.lang\\.(System\\.(nanoTime|currentTimeMillis) | Thread\\.sleep)
            | java\\.time\\.(Clock\\.system.* | .*\\.now)
            | .*\\.(parkNanos|TimeUnit\\.sleep|CompletableFuture\\.(.*Timeout|delayedExecutor))
            | dev\\.locksmith\\.spi\\.Moment\\.now
            """,
            Pattern.COMMENTS);
    noClasses()
        .that()
        .resideInAPackage("dev.locksmith.engine..")
        .and()
        .haveNameNotMatching(".*\\.(RealTime|Alarms|Callbacks)(\\$.*)?")
        .should()
        .accessTargetWhere(describe("is a real clock", access -> matches(ownTime, access)))
        .check(PRODUCT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "spring"})
  void itsPackagesFormNoCircle(String part) {
    slices().matching("dev.locksmith." + part + ".(*)").should().beFreeOfCycles().check(PRODUCT);
  }

  private static boolean matches(Pattern pattern, JavaAccess<?> access) {
    return pattern.matcher(access.getTargetOwner().getName() + "." + access.getName()).matches();
  }

  private static boolean isImpure(JavaAccess<?> access) {
    return matches(IMPURE, access);
  }

  private static boolean mayUse(JavaClass user, JavaClass used) {
    return !used.getPackageName().startsWith("dev.locksmith")
        || part(user).equals(part(used))
        || MAY_USE.getOrDefault(part(user), OF_A_BACKEND).contains(part(used));
  }

  private static String part(JavaClass type) {
    String[] words = type.getPackageName().split("\\.", -1);
    return words.length < 3 || words[2].matches("spi|support|recordlocks") ? API : words[2];
  }
}
