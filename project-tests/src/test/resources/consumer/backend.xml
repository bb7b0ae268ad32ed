<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>app</artifactId>
    <version>1</version>
  </parent>
  <artifactId>app-on-@VALUE@</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.locksmith</groupId>
      <artifactId>locksmith-@VALUE@</artifactId>
    </dependency>
  </dependencies>
</project>
