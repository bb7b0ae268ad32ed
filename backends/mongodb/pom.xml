<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-mongodb</artifactId>
  <description>Locks in a MongoDB collection, which mongo-lock's clients can share</description>

  <properties>
    <mongodb.version>5.15.0</mongodb.version>
    <mongodb.oldest>5.4.0</mongodb.oldest>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-tls</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mongodb</groupId>
      <artifactId>mongodb-driver-sync</artifactId>
      <version>${mongodb.version}</version>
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
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests' host names lead to loopback addresses, and no answer is cached. -->
          <argLine>"-Djdk.net.hosts.file=${project.build.testOutputDirectory}/hosts" -Dsun.net.inetaddr.ttl=0 -Dsun.net.inetaddr.negative.ttl=0</argLine>
          <systemPropertyVariables>
            <drivers>${mongodb.version}</drivers>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- Repeats the tests tagged "driver" on what the oldest supported Spring Boot manages. -->
          <execution>
            <id>oldest-drivers</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>driver</groups>
              <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
              <reportNameSuffix>oldest-drivers</reportNameSuffix>
              <classpathDependencyExcludes>
                <exclude>org.mongodb:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.mongodb</groupId>
                  <artifactId>mongodb-driver-sync</artifactId>
                  <version>${mongodb.oldest}</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <drivers>${mongodb.oldest}</drivers>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
