package dev.tenon.plugin.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.plugin.BuildFailure;
import dev.tenon.plugin.Conversion;
import dev.tenon.plugin.Plan;
import dev.tenon.plugin.Settings;
import dev.tenon.plugin.TenonProcess;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.attributes.Usage;
import org.gradle.api.attributes.java.TargetJvmEnvironment;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.model.ObjectFactory;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.jvm.toolchain.JavaLanguageVersion;
import org.gradle.jvm.toolchain.JavaLauncher;
import org.gradle.jvm.toolchain.JavaToolchainService;
import org.jspecify.annotations.Nullable;

/** The plugin {@code dev.tenon}. */
public final class TenonPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply("jvm-toolchains");
        JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
        TenonExtension tenon = project.getExtensions().create("tenon", TenonExtension.class);
        tenon.getSourceDirectory()
                .convention(project.getLayout().getProjectDirectory().dir("src/main/models"));
        tenon.getJavaLauncher().convention(project.provider(() -> launcher(toolchains)));
        Configuration classPath = classPath(project);
        DirectoryProperty build = project.getLayout().getBuildDirectory();

        TaskProvider<ConvertModels> all = project.getTasks().register("convertModels", ConvertModels.class, task -> {
            task.setGroup("build");
            task.setDescription("Converts the models to .tflite files.");
            task.getOutputDirectory().convention(build.dir("generated/tenon"));
        });
        project.getPluginManager()
                .withPlugin(
                        "java",
                        java -> project.getExtensions()
                                .getByType(SourceSetContainer.class)
                                .getByName(SourceSet.MAIN_SOURCE_SET_NAME)
                                .getResources()
                                .srcDir(all.flatMap(ConvertModels::getOutputDirectory)));

        // Which entries are models depends on the settings. The configuration cache notes that the folder was listed.
        project.afterEvaluate(evaluated -> {
            Plan plan = plan(project, tenon);
            all.configure(task -> task.getNotes().set(plan.notes()));
            for (Conversion conversion : plan.conversions()) {
                String name = conversion.name();
                String taskName = "convertModel_" + name.replaceAll("[/\\\\:<>\"?*|]|\\.$", "_");
                TaskProvider<ConvertModel> one = project.getTasks().register(taskName, ConvertModel.class, task -> {
                    task.getClassPath().from(classPath);
                    task.getOutputDirectory().set(build.dir("tenon/" + name));
                    configure(task, conversion, tenon);
                });
                all.configure(task -> task.getResults().from(one));
            }
        });
    }

    private static void configure(ConvertModel task, Conversion conversion, TenonExtension tenon) {
        task.getModel().from(conversion.model());
        task.getFlags().set(conversion.flags().words());
        task.getJavaLauncher().set(tenon.getJavaLauncher());
        task.getOutput().set(conversion.output());
        // One property each, since Gradle does not notice a file that moves between the folders of one.
        List<Path> reads = conversion.flags().reads();
        for (int i = 0; i < reads.size(); i++)
            task.getInputs()
                    .files(reads.get(i))
                    .withPropertyName("read" + i)
                    .withPathSensitivity(PathSensitivity.RELATIVE);
        task.dependsOn(tenon.getCalibration());
        ModelSettings own = tenon.getModels().findByName(conversion.name());
        if (own != null) task.dependsOn(own.getCalibration());
    }

    /** Gradle's own JDK if that is new enough, and otherwise a toolchain. */
    private static JavaLauncher launcher(JavaToolchainService toolchains) {
        int version = Math.max(TenonProcess.JAVA, Runtime.version().feature());
        try {
            return toolchains
                    .launcherFor(jdk -> jdk.getLanguageVersion().set(JavaLanguageVersion.of(version)))
                    .get();
        } catch (GradleException e) {
            // Not as a cause, which Gradle would print in place of this message.
            throw new BuildFailure("Tenon needs JDK " + version + ". Install one, and if need be name its folder in"
                    + " gradle.properties as org.gradle.java.installations.paths. Gradle itself can stay on its JDK.\n"
                    + e.getMessage());
        }
    }

    private static Plan plan(Project project, TenonExtension tenon) {
        Map<String, Settings> byName = new LinkedHashMap<>();
        for (ModelSettings model : tenon.getModels())
            byName.put(model.getName(), settings(model, model.getOutput().getOrNull()));
        return Plan.of(
                project.getProjectDir().toPath(),
                tenon.getSourceDirectory().get().getAsFile().toPath(),
                settings(tenon, null),
                byName);
    }

    private static Settings settings(CommonSettings script, @Nullable String output) {
        return new Settings(
                script.getQuantize().getOrNull(),
                script.getCalibration().getFiles().stream().map(File::toPath).toList(),
                script.getTarget().getOrNull(),
                script.getArguments().get(),
                output);
    }

    private static Configuration classPath(Project project) {
        ObjectFactory objects = project.getObjects();
        return project.getConfigurations().create("tenon", jars -> {
            jars.setCanBeConsumed(false);
            // Guava has a variant for Android too, and without a Java plugin Gradle prefers neither.
            jars.getAttributes()
                    .attribute(Usage.USAGE_ATTRIBUTE, objects.named(Usage.class, Usage.JAVA_RUNTIME))
                    .attribute(
                            TargetJvmEnvironment.TARGET_JVM_ENVIRONMENT_ATTRIBUTE,
                            objects.named(TargetJvmEnvironment.class, TargetJvmEnvironment.STANDARD_JVM));
            jars.defaultDependencies(
                    set -> set.add(project.getDependencies().create("dev.tenon:tenon-cli:" + version())));
        });
    }

    private static String version() {
        try (InputStream in = TenonPlugin.class.getResourceAsStream("version.txt")) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
