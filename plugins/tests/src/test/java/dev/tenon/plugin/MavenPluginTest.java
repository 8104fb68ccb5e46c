package dev.tenon.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenPluginTest {
    private static final String RESOURCES = "target/classes/models";

    @TempDir
    static Path home;

    private Example app;

    @BeforeAll
    static void install() throws IOException {
        Example.install(home.resolve("repository"));
        String libraries = "<id>outer</id><url>" + Example.LIBRARIES + "</url>"
                + "<releases><checksumPolicy>ignore</checksumPolicy></releases>"
                + "<snapshots><enabled>false</enabled></snapshots>";
        Files.writeString(home.resolve("settings.xml"), """
                <settings>
                  <profiles><profile>
                    <id>outer</id>
                    <repositories><repository>%1$s</repository></repositories>
                    <pluginRepositories><pluginRepository>%1$s</pluginRepository></pluginRepositories>
                  </profile></profiles>
                  <activeProfiles><activeProfile>outer</activeProfile></activeProfiles>
                </settings>
                """.formatted(libraries));
    }

    @BeforeEach
    void copy(@TempDir Path folder) throws IOException {
        app = Example.copy(Example.ROOT.resolve("examples/maven"), folder.resolve("my app"));
    }

    private static String maven(Example project, int status, Map<String, String> variables, String... arguments)
            throws Exception {
        Path mvn = Path.of(System.getProperty("tenon.maven"), "bin", File.separatorChar == '/' ? "mvn" : "mvn.cmd");
        List<String> command = new ArrayList<>(List.of(mvn.toString(), "-B", "-ntp"));
        command.addAll(List.of("-gs", home + "/settings.xml", "-Dmaven.repo.local=" + home.resolve("repository")));
        command.addAll(List.of(arguments));
        Map<String, String> environment = new HashMap<>(variables);
        environment.put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
        return project.run(status, environment, command);
    }

    /** The JDK of the tests may be in a folder where the plugin does not look. */
    private String build(int status) throws Exception {
        Path toolchains =
                Files.writeString(home.resolve("toolchains.xml"), """
                <toolchains><toolchain>
                  <type>jdk</type><provides/><configuration><jdkHome>%s</jdkHome></configuration>
                </toolchain></toolchains>
                """.formatted(System.getProperty("java.home")));
        return maven(app, status, Map.of(), "generate-resources", "-t", toolchains.toString());
    }

    @Test
    void convertsOnlyWhatHasChanged() throws Exception {
        assertThat(build(0)).contains("Converting classifier", "Converting encoder", "image: float32 1x32x32x3");
        app.assertModelsRun(RESOURCES);

        Path classifier = app.file(RESOURCES + "/classifier.tflite");
        FileTime written = Files.getLastModifiedTime(classifier);
        assertThat(build(0)).doesNotContain("Converting");
        assertThat(Files.getLastModifiedTime(classifier)).isEqualTo(written);

        app.writeSample("sample.npy", 1);
        app.edit("pom.xml", "none</quantize>", "int8</quantize><calibration>sample.npy</calibration>");
        app.edit("pom.xml", "<arguments>", "<arguments><argument>--save-recipe=target/new/r.json</argument>");
        app.addVersionsAndLabels();
        assertThat(build(0))
                .contains("Converting classifier", "encoder is up to date", "Converting saved net")
                .contains("leaves out classifier.txt");
        assertThat(app.file("target/new/r.json")).isNotEmptyFile();

        app.writeSample("sample.npy", 2);
        Files.delete(app.file("src/main/models/encoder.h5"));
        app.damageVariables();
        byte[] before = Files.readAllBytes(app.file(RESOURCES + "/saved net.tflite"));
        assertThat(build(1))
                .contains("Converting classifier", "Tenon could not convert", "error[", "checksum")
                .doesNotContain("incubator");
        assertThat(app.file(RESOURCES).toFile().list())
                .containsExactlyInAnyOrder("classifier.tflite", "saved net.tflite");
        assertThat(app.file(RESOURCES + "/saved net.tflite")).hasBinaryContent(before);

        Files.move(app.file("src/main/models/saved net"), app.file("gone"));
        Path cli = home.resolve("repository/dev/tenon/tenon-cli/%1$s/tenon-cli-%1$s.jar".formatted(Example.VERSION));
        try (FileSystem jar = FileSystems.newFileSystem(cli)) {
            Files.writeString(jar.getPath("news.txt"), "another build of Tenon");
        }
        assertThat(build(0)).contains("Converting classifier");
    }

    @Test
    void givesTenonTheJavaOptionsThatItsErrorsAdvise() throws Exception {
        Map<String, String> environment = Map.of("TENON_JAVA_OPTS", "-Xss4m -XX:+NoSuchFlag");
        assertThat(maven(app, 1, environment, "generate-resources", "-Dtenon.jdk=" + System.getProperty("java.home")))
                .contains("Unrecognized VM option 'NoSuchFlag'");
    }

    /** The example's exec plugin is left out, since the outer build has not fetched it. */
    @Test
    void theLibraryExampleNeedsOnlyTheApi(@TempDir Path folder) throws Exception {
        Example.copy(Example.ROOT.resolve("examples/classifier"), folder.resolve("classifier"));
        Example library = Example.copy(Example.ROOT.resolve("examples/library"), folder.resolve("library"));
        String jdk = System.getProperty("java.home");
        String list = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath";
        maven(library, 0, Map.of("JAVA_HOME", jdk), "compiler:compile", list, "-Dmdep.outputFile=jars");
        String classPath = "target/classes" + File.pathSeparator + Files.readString(library.file("jars"));
        assertThat(library.run(0, Map.of(), List.of(jdk + "/bin/java", "-cp", classPath, "Classify")))
                .matches("scores \\[(0\\.\\d+, ){9}0\\.\\d+]\\R");
    }

    @Test
    void saysWhichJdkItNeeds() throws Exception {
        assertThat(maven(app, 1, Map.of(), "generate-resources", "-Dtenon.jdk=" + home))
                .contains("Tenon needs JDK 25 or newer", "toolchains.xml");
    }
}
