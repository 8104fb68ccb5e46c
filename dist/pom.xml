<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tenon-dist</artifactId>
  <packaging>pom</packaging>
  <description>The archives of the tenon command.</description>

  <properties>
    <stage>${project.build.directory}/stage</stage>
    <notices>${project.build.directory}/notices</notices>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tenon</groupId>
      <artifactId>tenon-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>tenon-${project.version}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <overWriteReleases>true</overWriteReleases>
        </configuration>
        <executions>
          <execution>
            <id>notices</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>dev.tenon</excludeGroupIds>
              <includes>*LICENSE*,META-INF/*LICENSE*,META-INF/NOTICE*,about*.html,google/protobuf/any.proto</includes>
              <useSubDirectoryPerArtifact>true</useSubDirectoryPerArtifact>
              <stripVersion>true</stripVersion>
              <stripType>true</stripType>
              <outputDirectory>${notices}/jars</outputDirectory>
            </configuration>
          </execution>
          <!-- Eclipse's jars only link to their licences. JUnit's, which do not ship, hold the same ones in full. -->
          <execution>
            <id>eclipse-licences</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>junit</groupId>
                  <artifactId>junit</artifactId>
                  <version>4.13.2</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.junit.jupiter</groupId>
                  <artifactId>junit-jupiter-api</artifactId>
                </artifactItem>
              </artifactItems>
              <includes>LICENSE-junit.txt,META-INF/LICENSE.md</includes>
              <outputDirectory>${notices}/epl</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${stage}"/>
                <copy todir="${stage}/lib" flatten="true">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="*.jar"/>
                  </restrict>
                </copy>
                <!-- Part of the AOT cache's key. The JVM itself compares only the jars' sizes and times. -->
                <checksum algorithm="SHA-256" totalproperty="build.id" todir="${project.build.directory}/sums" forceoverwrite="true">
                  <fileset dir="${stage}/lib"/>
                </checksum>
                <echo file="${stage}/lib/build-id" message="${build.id}"/>
                <apply executable="${java.home}/bin/java" failonerror="true">
                  <arg file="${project.basedir}/../scripts/UpgradeJar.java"/>
                  <fileset dir="${stage}/lib" includes="picocli-*.jar"/>
                </apply>
                <copy todir="${stage}/licenses" includeemptydirs="false">
                  <fileset dir="${notices}/jars" excludes="**/*.proto"/>
                  <filtermapper>
                    <replacestring from="META-INF${file.separator}" to=""/>
                  </filtermapper>
                </copy>
                <concat destfile="${stage}/licenses/protobuf-java/LICENSE">
                  <file file="${notices}/jars/protobuf-java/google/protobuf/any.proto"/>
                  <filterchain>
                    <headfilter lines="29"/>
                  </filterchain>
                </concat>
                <copy file="${notices}/epl/LICENSE-junit.txt" tofile="${stage}/licenses/EPL-1.0.txt" encoding="UTF-8">
                  <filterchain>
                    <headfilter lines="-1" skip="2"/>
                  </filterchain>
                </copy>
                <copy file="${notices}/epl/META-INF/LICENSE.md" tofile="${stage}/licenses/EPL-2.0.md"/>
                <mkdir dir="${stage}/completion"/>
                <java classname="dev.tenon.cli.Completion" classpathref="maven.runtime.classpath" fork="true" failonerror="true">
                  <arg file="${stage}/completion/tenon.bash"/>
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>archive.xml</descriptor>
              </descriptors>
              <appendAssemblyId>false</appendAssemblyId>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
