package dev.tenon.plugin;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a build script says of all models, or of one. Values are left for the command to check. */
public record Settings(
        @Nullable String quantize,
        List<Path> calibration,
        @Nullable String target,
        List<String> arguments,
        @Nullable String output) {
    static final Settings NONE = new Settings(null, List.of(), null, List.of(), null);

    /** Data belongs to a mode, so a model with a mode of its own does not take the common data. */
    Settings over(Settings common) {
        return new Settings(
                quantize == null ? common.quantize : quantize,
                quantize == null && calibration.isEmpty() ? common.calibration : calibration,
                target == null ? common.target : target,
                Stream.concat(common.arguments.stream(), arguments.stream()).toList(),
                output);
    }

    /** Paths are relative to the project, so that the flags are the same wherever it is checked out. */
    Flags flags(Path project) {
        List<String> flags = new ArrayList<>();
        if (quantize != null && !quantize.equals("none")) flags.add("--quantize=" + quantize);
        for (Path data : calibration) {
            Path path = data.startsWith(project.getRoot()) ? project.relativize(data) : data;
            flags.add("--calibration="
                    + path.toString().replace(path.getFileSystem().getSeparator(), "/"));
        }
        if (target != null) flags.add("--target=" + target);
        flags.addAll(arguments);
        return new Flags(project, flags);
    }
}
