package dev.tenon.plugin.gradle;

import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileSystemOperations;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Gathers the results in one folder. Gradle's {@code Sync} lacks the directory property that Android's plugin sets. */
@DisableCachingByDefault(because = "It only copies")
@SuppressWarnings("JavaxInjectOnAbstractMethod") // Gradle implements them
public abstract class ConvertModels extends DefaultTask {
    @InputFiles
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getResults();

    /** What to say of the entries that are left out. */
    @Input
    public abstract ListProperty<String> getNotes();

    /** The root of the resources or assets. */
    @OutputDirectory
    public abstract DirectoryProperty getOutputDirectory();

    @Inject
    protected abstract FileSystemOperations getFileSystem();

    @TaskAction
    public void gather() {
        getNotes().get().forEach(getLogger()::lifecycle);
        getFileSystem().sync(spec -> spec.from(getResults()).into(getOutputDirectory()));
    }
}
