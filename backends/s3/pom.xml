<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-s3</artifactId>
  <description>Locks in an S3 bucket</description>

  <properties>
    <!-- SeaweedFS takes minutes over the whole contract, which -Dcontract=. runs. These scenarios
         reach all that is particular to S3, and DynamoDB's run takes the rest over the same SDK. -->
    <contract>^(Record\.(?!aRestart)|Step\.|CutReply\.|Job\.aFailed|Exclusion\.(aRace|aLockIsBusy)|Eviction\.theList|Loss\.aDeleted|Outage\.(aGrantWhose|theFirstTry)|Process\.(aKilledHolder|aClockFarBehind)|SharedLock\.readersShare|TimedHold\.aHoldOutlasts)</contract>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-aws</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
      <version>${aws.version}</version>
      <exclusions>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>apache5-client</artifactId>
        </exclusion>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>netty-nio-client</artifactId>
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
        <configuration>
          <!-- Without these the SDK would use the developer's account, or ask a metadata address. -->
          <environmentVariables>
            <AWS_ACCESS_KEY_ID>dummy</AWS_ACCESS_KEY_ID>
            <AWS_SECRET_ACCESS_KEY>dummy-secret</AWS_SECRET_ACCESS_KEY>
            <AWS_REGION>us-east-1</AWS_REGION>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            <AWS_CONFIG_FILE>${project.build.directory}/no-such-file</AWS_CONFIG_FILE>
            <AWS_SHARED_CREDENTIALS_FILE>${project.build.directory}/no-such-file</AWS_SHARED_CREDENTIALS_FILE>
          </environmentVariables>
          <excludedEnvironmentVariables>AWS_SESSION_TOKEN,AWS_PROFILE</excludedEnvironmentVariables>
          <systemPropertyVariables>
            <contract>${contract}</contract>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
