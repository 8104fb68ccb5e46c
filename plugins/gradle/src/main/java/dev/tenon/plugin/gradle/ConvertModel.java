package dev.tenon.plugin.gradle;

import dev.tenon.plugin.BuildFailure;
import dev.tenon.plugin.Flags;
import dev.tenon.plugin.TenonProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileSystemOperations;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.CacheableTask;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Nested;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.jvm.toolchain.JavaInstallationMetadata;
import org.gradle.jvm.toolchain.JavaLauncher;

/** Converts one model, so that each has its own entry in the build cache. Not a public API. */
@CacheableTask
@SuppressWarnings("JavaxInjectOnAbstractMethod") // Gradle implements them
public abstract class ConvertModel extends DefaultTask {
    /** One file or folder. */
    @InputFiles
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getModel();

    @Input
    public abstract ListProperty<String> getFlags();

    @Classpath
    public abstract ConfigurableFileCollection getClassPath();

    @Nested
    public abstract Property<JavaLauncher> getJavaLauncher();

    /** The result's path within the output directory. */
    @Input
    public abstract Property<String> getOutput();

    @OutputDirectory
    public abstract DirectoryProperty getOutputDirectory();

    @Inject
    protected abstract ProjectLayout getLayout();

    @Inject
    protected abstract FileSystemOperations getFileSystem();

    @TaskAction
    public void convert() throws IOException, InterruptedException {
        JavaInstallationMetadata jdk = getJavaLauncher().get().getMetadata();
        if (!jdk.getLanguageVersion().canCompileOrRun(TenonProcess.JAVA))
            throw new BuildFailure("Tenon needs JDK " + TenonProcess.JAVA + " or newer, but tenon.javaLauncher is JDK "
                    + jdk.getLanguageVersion() + ". Gradle itself can stay on its JDK.");
        getFileSystem().delete(spec -> spec.delete(getOutputDirectory()));
        Path output = getOutputDirectory().file(getOutput()).get().getAsFile().toPath();
        TenonProcess tenon = new TenonProcess(
                jdk.getInstallationPath().getAsFile().toPath(),
                List.copyOf(getClassPath().getFiles()));
        Flags flags = new Flags(
                getLayout().getProjectDirectory().getAsFile().toPath(),
                getFlags().get());
        Path model = getModel().getSingleFile().toPath();
        tenon.convert(model, output, flags, getLogger()::lifecycle, getLogger()::warn);
    }
}
