package dev.tenon.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfEnvironmentVariable(named = "TENON_GRADLE", matches = ".+", disabledReason = "TENON_GRADLE names no Gradle")
class GradlePluginTest {
    private static final String RESOURCES = "build/resources/main/models";
    private static final String CLASSIFIER = ":convertModel_classifier";
    private static final String ENCODER = ":convertModel_encoder";
    private static final String SAVED = ":convertModel_saved net";

    /** Not a temporary folder, whose removal would race with the daemon's last writes. */
    private static Path home;

    @BeforeAll
    static void publish() throws Exception {
        home = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "gradle");
        Example.install(home.resolve("repository"));
        Files.writeString(home.resolve("gradle.properties"), """
                org.gradle.caching=true
                org.gradle.configuration-cache=true
                org.gradle.console=plain
                org.gradle.daemon.idletimeout=60000
                org.gradle.java.installations.fromEnv=TENON_TEST_JDK
                org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx768m
                org.gradle.vfs.watch=false
                org.gradle.warning.mode=fail
                """);
        Files.writeString(home.resolve("init.gradle"), """
                allprojects {
                    repositories.mavenLocal {
                        url = "%s"
                        content {
                            excludeGroup "dev.tenon"
                            excludeGroup "com.google.guava" // Maven does not fetch the file that lists its variants
                        }
                    }
                }
                """.formatted(Example.LIBRARIES));
        gradle(new Example(home), 0, "-p", Example.ROOT + "/plugins/gradle", "-Pchecks", "publishToMavenLocal");
    }

    @AfterAll
    static void stopTheDaemon() throws Exception {
        gradle(new Example(home), 0, "--stop");
    }

    private static String gradle(Example project, int status, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getenv("TENON_GRADLE"), "-g", home.toString()));
        command.add("-Dmaven.repo.local=" + home.resolve("repository"));
        command.addAll(List.of(arguments));
        return project.run(status, Map.of("TENON_TEST_JDK", System.getProperty("java.home")), command);
    }

    private static String build(Example project) throws Exception {
        return gradle(project, 0, "processResources");
    }

    @Test
    void convertsOnlyWhatHasChanged(@TempDir Path folder) throws Exception {
        Example app = Example.copy(Example.ROOT.resolve("examples/gradle"), folder.resolve("my app"));
        assertThat(build(app)).contains(CLASSIFIER + "\n", ENCODER + "\n", "image: float32 1x32x32x3");
        app.assertModelsRun(RESOURCES);
        assertThat(build(app)).contains("Reusing configuration cache", "4 actionable tasks: 4 up-to-date");

        app.writeSample("sample.npy", 1);
        app.edit("build.gradle", "\"none\"", "\"int8\"; calibration.from(\"sample.npy\")");
        assertThat(build(app)).contains(CLASSIFIER + "\n", ENCODER + " UP-TO-DATE");

        // In Kotlin, and without the java plugin.
        Example moved = Example.copy(app.folder(), folder.resolve("elsewhere"));
        Files.delete(moved.file("build.gradle"));
        Files.writeString(moved.file("build.gradle.kts"), """
                plugins {
                    id("dev.tenon") version "%s"
                }
                repositories {
                    mavenLocal()
                    mavenCentral()
                }
                tenon {
                    quantize = "float16"
                    model("classifier") {
                        quantize = "int8"
                        calibration.from("sample.npy")
                        arguments.add("--input-tensor=image=1x32x32x3")
                    }
                }
                """.formatted(Example.VERSION));
        assertThat(gradle(moved, 0, "convertModels")).contains(CLASSIFIER + " FROM-CACHE", ENCODER + " FROM-CACHE");

        app.writeSample("sample.npy", 2);
        assertThat(build(app)).contains("Reusing configuration cache", CLASSIFIER + "\n", ENCODER + " UP-TO-DATE");

        Files.delete(app.file("src/main/models/encoder.h5"));
        app.addVersionsAndLabels();
        assertThat(build(app)).contains(CLASSIFIER + " UP-TO-DATE", SAVED + "\n", "leaves out classifier.txt");
        assertThat(app.file(RESOURCES).toFile().list())
                .containsExactlyInAnyOrder("classifier.tflite", "saved net.tflite");

        app.damageVariables();
        assertThat(gradle(app, 1, "processResources")).contains(SAVED + " FAILED", "error[", "checksum");
        assertThat(app.file("build/tenon/saved net/models")).isEmptyDirectory();

        Files.move(app.file("src/main/models"), app.file("gone"));
        Files.writeString(
                app.file("build.gradle"),
                Files.readString(app.file("build.gradle")).split("tenon \\{", -1)[0]);
        build(app);
        assertThat(app.file(RESOURCES + "/classifier.tflite")).doesNotExist();
    }

    @Test
    void saysWhichJdkItNeeds(@TempDir Path folder) throws Exception {
        assumeFalse(Example.JDK.equals(System.getProperty("java.home")), "there is no JDK 17");
        Example app = Example.copy(Example.ROOT.resolve("examples/gradle"), folder.resolve("app"));
        String where = "-Dorg.gradle.java.installations.";
        assertThat(gradle(app, 1, "processResources", where + "auto-detect=false", where + "fromEnv=JAVA_HOME"))
                .contains("Tenon needs JDK 25", "installations.paths");
    }
}
