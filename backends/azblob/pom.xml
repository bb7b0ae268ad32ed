<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.locksmith</groupId>
    <artifactId>locksmith-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>locksmith-azblob</artifactId>
  <description>Locks in an Azure Blob container</description>

  <properties>
    <!-- Azurite takes minutes over the whole contract, which -Dcontract=. runs. These scenarios
         reach all that is particular to Azure, and H2 and SQLite run the rest on the same rules. -->
    <contract>^(Record\.|Step\.|CutReply\.|Job\.(aFailed|hosts)|Exclusion\.(aRace|aLockIsBusy)|Eviction\.(theList|evictionEnds)|Loss\.(aDeleted|aHolderMet)|Outage\.(aGrantWhose|theFirstTry|aSilent)|Process\.(aKilledHolder|aHolderKeeps)|SharedLock\.readersShare|TimedHold\.aHoldOutlasts)</contract>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The JDK's own HTTP client stands in for Netty. -->
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-storage-blob</artifactId>
      <version>12.35.1</version>
      <exclusions>
        <exclusion>
          <groupId>com.azure</groupId>
          <artifactId>azure-core-http-netty</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-identity</artifactId>
      <version>1.18.5</version>
      <exclusions>
        <exclusion>
          <groupId>com.azure</groupId>
          <artifactId>azure-core-http-netty</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-core-http-jdk-httpclient</artifactId>
      <version>1.1.7</version>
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
          <!-- With a connection string, no test reaches the SDK's chain of credentials. -->
          <environmentVariables>
            <AZURITE_ACCOUNTS>locks:YSBrZXkgZm9yIHRlc3RzIG9ubHk=</AZURITE_ACCOUNTS>
            <AZURE_STORAGE_CONNECTION_STRING>AccountName=locks;AccountKey=YSBrZXkgZm9yIHRlc3RzIG9ubHk=;BlobEndpoint=http://127.0.0.1:1/locks</AZURE_STORAGE_CONNECTION_STRING>
          </environmentVariables>
          <systemPropertyVariables>
            <contract>${contract}</contract>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
