<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>locksmith-testkit</artifactId>
  <description>The backend contract suite, a fault-injecting relay and an embedded server</description>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
  </dependencies>
</project>
