<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: whoever imports this would get the parent's versions of JUnit and the like too. -->
  <groupId>dev.tenon</groupId>
  <artifactId>tenon-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <description>Keeps Tenon's artifacts at one version.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-ir</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-kernels</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-tensorflow</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-keras</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-stablehlo</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-lite</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-lowering</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-quantize</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-serve</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-maven-plugin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tenon</groupId>
        <artifactId>tenon-gradle-plugin</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
