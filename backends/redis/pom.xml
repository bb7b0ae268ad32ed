<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-redis</artifactId>
  <description>Locks on Redis and Valkey: one server, Sentinel, Cluster or Redlock</description>

  <properties>
    <!-- The tests mostly wait for leases and quarantines to end, so classes run side by side. -->
    <forkCount>3</forkCount>
    <!-- What Spring Boot 3.5.0 manages. -->
    <oldest.jedis>5.2.0</oldest.jedis>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>8.0.2</version>
    </dependency>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-test-servers</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-tls</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests' host names are looked up in this file, anew each time. -->
          <argLine>@{argLine} -Djdk.net.hosts.file=${project.build.testOutputDirectory}/hosts -Dsun.net.inetaddr.ttl=0</argLine>
        </configuration>
        <executions>
          <execution>
            <id>oldest-jedis</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>any-jedis</groups>
              <reportNameSuffix>oldest-jedis</reportNameSuffix>
              <classpathDependencyExcludes>redis.clients:jedis</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>redis.clients</groupId>
                  <artifactId>jedis</artifactId>
                  <version>${oldest.jedis}</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <expected.jedis>${oldest.jedis}</expected.jedis>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
