<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-jdbc</artifactId>
  <description>Locks in a table of a SQL database</description>

  <properties>
    <postgresql.oldest>42.7.5</postgresql.oldest>
    <mariadb.oldest>3.5.3</mariadb.oldest>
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
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>${postgresql.version}</version>
      <optional>true</optional>
    </dependency>
    <!-- The compiler warns if it cannot find the annotations on PostgreSQL's driver. -->
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <version>${mariadb.version}</version>
      <optional>true</optional>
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
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <version>9.7.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>${h2.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>${sqlite.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.sqlserver</groupId>
      <artifactId>mssql-jdbc</artifactId>
      <version>${mssql.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.1.0</version>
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
            <drivers>${postgresql.version} ${mariadb.version}</drivers>
            <h2.bindAddress>127.0.0.1</h2.bindAddress>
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
                <exclude>org.postgresql:postgresql</exclude>
                <exclude>org.mariadb.jdbc:mariadb-java-client</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.postgresql</groupId>
                  <artifactId>postgresql</artifactId>
                  <version>${postgresql.oldest}</version>
                </dependency>
                <dependency>
                  <groupId>org.mariadb.jdbc</groupId>
                  <artifactId>mariadb-java-client</artifactId>
                  <version>${mariadb.oldest}</version>
                </dependency>
              </additionalClasspathDependencies>
              <systemPropertyVariables>
                <drivers>${postgresql.oldest} ${mariadb.oldest}</drivers>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
