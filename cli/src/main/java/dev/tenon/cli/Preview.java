package dev.tenon.cli;

import dev.tenon.NdArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** An array's first few elements, for people to read. */
final class Preview {
    private static final int ELEMENTS = 6;
    private static final int CHARACTERS = 24;

    private Preview() {}

    static String of(NdArray array) {
        String type = array.elementType();
        if (type.startsWith("complex")) return "";
        Stream<String> elements;
        if (type.equals("string")) elements = array.strings().stream().map(Preview::quoted);
        else if (type.equals("bool"))
            elements = Arrays.stream(array.longs()).mapToObj(bit -> Boolean.toString(bit != 0));
        else if (type.startsWith("uint"))
            elements = Arrays.stream(array.longs()).mapToObj(Long::toUnsignedString);
        else if (type.startsWith("int")) elements = Arrays.stream(array.longs()).mapToObj(Long::toString);
        else elements = Arrays.stream(array.doubles()).mapToObj(value -> Float.toString((float) value));
        List<String> first = new ArrayList<>(elements.limit(ELEMENTS + 1).toList());
        if (first.size() > ELEMENTS) first.set(ELEMENTS, "...");
        return first.toString();
    }

    private static String quoted(String text) {
        return '"' + (text.length() > CHARACTERS ? text.substring(0, CHARACTERS) + "..." : text) + '"';
    }
}
