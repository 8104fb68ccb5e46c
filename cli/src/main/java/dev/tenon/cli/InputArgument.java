package dev.tenon.cli;

import dev.tenon.ConvertOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** The value of one {@code --input-tensor}: {@code NAME} or {@code NAME=SHAPE}. */
record InputArgument(String name, @Nullable List<Long> shape) {
    /** Takes shapes as the tools that people copy them from print them: 1x8x3, 1,8,3, [-1, 8, 3] or (None, 8, 3). */
    static InputArgument parse(String text) {
        int equals = text.lastIndexOf('=');
        String name = equals < 0 ? text : text.substring(0, equals);
        if (name.isEmpty()) throw new TypeConversionException("'" + text + "' has no name");
        if (equals < 0 && text.matches("(.*:)?[\\[(]?[-?\\d]+([x,] ?[-?\\d]+){2,}[\\])]?")) throw malformed(text);
        if (equals < 0) return new InputArgument(name, null);

        String sizes = text.substring(equals + 1).strip().toLowerCase(Locale.ROOT);
        if (sizes.isEmpty()) throw malformed(text);
        if (sizes.matches("\\[.*]|\\(.*\\)")) sizes = sizes.replaceAll("^.|,?\\s*.$", "");
        List<Long> shape = new ArrayList<>();
        if (!sizes.isBlank() && !sizes.equals("scalar")) {
            for (String size : sizes.replace('x', ',').split(",", -1)) shape.add(size(size.strip(), text));
        }
        return new InputArgument(name, shape);
    }

    ConvertOptions addTo(ConvertOptions options) {
        if (shape == null) return options.withInput(name);
        return options.withInput(name, shape.stream().mapToLong(Long::longValue).toArray());
    }

    private static long size(String size, String text) {
        if (size.equals("?") || size.equals("none") || size.equals("null")) return -1;
        try {
            return Integer.parseInt(size);
        } catch (NumberFormatException _) {
            throw malformed(text);
        }
    }

    private static TypeConversionException malformed(String text) {
        return new TypeConversionException(
                "'" + text + "' should be like image=1x224x224x3, with ? for an unknown size");
    }
}
