<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-zookeeper</artifactId>
  <description>The ZooKeeper backend</description>

  <properties>
    <zookeeper.version>3.9.6</zookeeper.version>
    <zookeeper.oldest>3.8.0</zookeeper.oldest>
    <!-- The test classes mostly wait for leases to end, each on a server of its own. -->
    <forkCount>2</forkCount>
    <!-- Tests give names several loopback addresses, and move them. -->
    <argLine>-Djdk.net.hosts.file=${project.build.testOutputDirectory}/hosts -Dsun.net.inetaddr.ttl=0</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <version>${zookeeper.version}</version>
      <exclusions>
        <!-- The application chooses its logger, and the JDK's TLS needs no native code. -->
        <exclusion>
          <groupId>ch.qos.logback</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-tcnative-boringssl-static</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-tls</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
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
        <executions>
          <execution>
            <id>oldest-client</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>ZooKeeperAccessTest</include>
                <include>ZooKeeperStorageTest</include>
                <include>ZooKeeperNetworkTest</include>
                <include>ZooKeeperRecordsTest</include>
              </includes>
              <reportNameSuffix>oldest-client</reportNameSuffix>
              <systemPropertyVariables>
                <client.version>${zookeeper.oldest}</client.version>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>org.apache.zookeeper:zookeeper</exclude>
                <exclude>org.apache.zookeeper:zookeeper-jute</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.apache.zookeeper</groupId>
                  <artifactId>zookeeper</artifactId>
                  <version>${zookeeper.oldest}</version>
                  <exclusions>
                    <exclusion>
                      <groupId>ch.qos.logback</groupId>
                      <artifactId>*</artifactId>
                    </exclusion>
                    <exclusion>
                      <groupId>io.netty</groupId>
                      <artifactId>*</artifactId>
                    </exclusion>
                  </exclusions>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- No module-info: ZooKeeper's two jars share packages, so they cannot be modules. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.locksmith.zookeeper</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
