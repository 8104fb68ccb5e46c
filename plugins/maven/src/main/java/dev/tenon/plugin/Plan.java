package dev.tenon.plugin;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What to do with a folder of models.
 *
 * @param notes a line for each entry that is left out
 */
public record Plan(List<Conversion> conversions, List<String> notes) {
    /** The paths are absolute, and the map's keys are names of models. */
    public static Plan of(Path project, Path folder, Settings common, Map<String, Settings> byName) {
        List<Path> data = Stream.concat(Stream.of(common), byName.values().stream())
                .flatMap(settings -> settings.flags(project).reads().stream())
                .toList();
        List<Entry> entries = Entry.in(folder.normalize().toFile()).stream()
                .filter(entry -> !data.contains(entry.file().toPath()))
                .toList();
        List<String> plain =
                entries.stream().filter(Entry::looksLikeModel).map(Entry::name).toList();
        List<Conversion> conversions = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (Entry entry : entries) {
            String name = entry.name();
            if (entry.looksLikeModel() || (byName.containsKey(name) && !plain.contains(name))) {
                Settings settings = byName.getOrDefault(name, Settings.NONE).over(common);
                Flags flags = settings.flags(project);
                String output = "models/" + fileName(name, settings, flags);
                conversions.add(new Conversion(name, entry.file().toPath(), output, flags));
            } else {
                notes.add("Tenon leaves out " + entry.file().getName() + ", which does not look like a model");
            }
        }
        List<String> names = conversions.stream().map(Conversion::name).toList();
        for (String name : byName.keySet())
            if (!names.contains(name))
                throw new BuildFailure(
                        "There are settings for the model '" + name + "', but the models in " + folder + " are " + names
                                + ". A model's name is that of its folder, or of its file without the ending.");
        requireDistinct(conversions);
        return new Plan(conversions, notes);
    }

    private static String fileName(String name, Settings settings, Flags flags) {
        if (Stream.of("-o", "--output").flatMap(flags::values).findAny().isPresent())
            throw new BuildFailure("The arguments of the model '" + name + "' cannot have --output. Set its output.");
        String output = settings.output();
        if (output == null && !flags.values("--to").allMatch("tflite"::equalsIgnoreCase))
            throw new BuildFailure("With --to, the model '" + name + "' is no .tflite file. Set its output.");
        if (output == null) return name + ".tflite";
        if (!output.matches("[^./\\\\][^/\\\\]*"))
            throw new BuildFailure("The output of the model '" + name + "' must be a file's name, such as " + name
                    + ".tflite, not '" + output + "'.");
        return output;
    }

    private static void requireDistinct(List<Conversion> all) {
        Map<String, Path> taken = new HashMap<>();
        for (Conversion conversion : all)
            for (String key : List.of(conversion.name(), conversion.output())) {
                Path other = taken.put(key.toLowerCase(Locale.ROOT), conversion.model()); // as some file systems do
                if (other != null)
                    throw new BuildFailure(
                            other + " and " + conversion.model() + " would both be '" + key + "'. Rename one of them.");
            }
    }
}
