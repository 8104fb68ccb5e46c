package dev.tenon.plugin.maven;

import dev.tenon.plugin.BuildFailure;
import dev.tenon.plugin.Conversion;
import dev.tenon.plugin.Plan;
import dev.tenon.plugin.Settings;
import dev.tenon.plugin.TenonProcess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;
import org.jspecify.annotations.Nullable;

/** Converts each model of a folder to a resource, unless that is up to date. */
@Mojo(name = "convert", defaultPhase = LifecyclePhase.GENERATE_RESOURCES, threadSafe = true)
@SuppressWarnings("NullAway.Init") // Maven fills the fields
public final class ConvertMojo extends AbstractMojo {
    /** The folder whose files and folders are the models. */
    @Parameter(defaultValue = "${project.basedir}/src/main/models")
    File sourceDirectory;

    /** The root of the resources. The results go to its folder "models". */
    @Parameter(defaultValue = "${project.build.outputDirectory}")
    File outputDirectory;

    /** A mode of --quantize, or "none". */
    @Parameter
    @Nullable
    String quantize;

    /** The file or folder for --calibration. */
    @Parameter
    @Nullable
    File calibration;

    /** A value of --target. */
    @Parameter
    @Nullable
    String target;

    /** Any other options of "tenon convert", one word each. */
    @Parameter
    List<@Nullable String> arguments = List.of();

    /** Settings of single models: name, quantize, calibration, target, arguments and output. */
    @Parameter
    List<Model> models = List.of();

    /** The folder of the JDK that runs Tenon. The default is a toolchain, or else one that is installed. */
    @Parameter(property = "tenon.jdk")
    @Nullable
    File jdk;

    /** Converts nothing. */
    @Parameter(property = "tenon.skip")
    boolean skip;

    @Parameter(defaultValue = "${project}", readonly = true)
    MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true)
    MavenSession session;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true)
    MojoExecution execution;

    @Parameter(defaultValue = "${plugin.artifacts}", readonly = true)
    List<Artifact> artifacts;

    private final ToolchainManager toolchains;

    @Inject
    public ConvertMojo(ToolchainManager toolchains) {
        this.toolchains = toolchains;
    }

    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        if (skip) return;
        try {
            convert(project.getBasedir().toPath(), Path.of(project.getBuild().getDirectory()));
        } catch (BuildFailure e) {
            throw new MojoFailureException(e.getMessage(), e);
        } catch (IOException | UncheckedIOException e) {
            throw new MojoExecutionException("Tenon could not convert the models: " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MojoExecutionException("The conversion was interrupted", e);
        }
    }

    private void convert(Path base, Path build) throws IOException, InterruptedException {
        Plan plan = Plan.of(base, sourceDirectory.toPath(), common(), byName());
        plan.notes().forEach(getLog()::info);
        if (plan.conversions().isEmpty()) getLog().warn("There are no models in " + sourceDirectory);
        Ledger ledger = new Ledger(build, execution.getExecutionId());
        ledger.keepOnly(plan.conversions().stream().map(this::output).toList());
        List<File> jars = artifacts.stream().map(Artifact::getFile).toList();
        String tenon = Ledger.digest(List.of(), jars.stream().map(File::toPath).toList());
        for (Conversion conversion : plan.conversions()) {
            List<String> words = new ArrayList<>(conversion.flags().words());
            words.addAll(List.of(tenon, conversion.model().toFile().getName()));
            List<Path> files = new ArrayList<>(conversion.flags().reads());
            files.add(conversion.model());
            String inputs = Ledger.digest(words, files);
            Path output = output(conversion);
            if (ledger.isCurrent(output, inputs)) {
                getLog().info(conversion.name() + " is up to date");
                continue;
            }
            getLog().info("Converting " + conversion.name());
            new TenonProcess(findJdk(), jars)
                    .convert(conversion.model(), output, conversion.flags(), getLog()::info, getLog()::warn);
            ledger.record(output, inputs);
        }
    }

    private Path output(Conversion conversion) {
        return outputDirectory.toPath().resolve(conversion.output()).normalize();
    }

    private Settings common() {
        Model all = new Model();
        all.quantize = quantize;
        all.calibration = calibration;
        all.target = target;
        all.arguments = arguments;
        return all.settings();
    }

    private Map<String, Settings> byName() {
        Map<String, Settings> byName = new LinkedHashMap<>();
        for (Model model : models)
            if (byName.put(model.name(), model.settings()) != null)
                throw new BuildFailure("Two <model> elements are named '" + model.name() + "'. Merge them.");
        return byName;
    }

    private Path findJdk() {
        if (jdk != null) return Jdks.first(Stream.of(jdk.toPath()), jdk + " is not one");
        Stream<Path> listed = toolchains.getToolchains(session, "jdk", Map.of()).stream()
                .map(toolchain -> toolchain.findTool("java"))
                .filter(Objects::nonNull)
                .map(java -> Path.of(java).resolveSibling("..").normalize());
        return Jdks.first(Stream.concat(listed, Jdks.installed()), "none was found");
    }
}
