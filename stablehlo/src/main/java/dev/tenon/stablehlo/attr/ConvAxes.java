package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attribute;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Where a convolution's input, kernel and output have each of their axes. */
public record ConvAxes(Layout input, Layout kernel, Layout output) implements Attribute.OfDialect {
    /** In a kernel, {@code batch} is the axis of output features, and {@code feature} that of input features. */
    public record Layout(int batch, int feature, List<Integer> spatial) {
        /** Whether each axis has exactly one role. */
        public boolean isPermutation() {
            SortedSet<Integer> axes = new TreeSet<>(spatial);
            Collections.addAll(axes, batch, feature);
            return axes.size() == spatial.size() + 2 && axes.first() == 0 && axes.last() == axes.size() - 1;
        }

        String spelling(String batchName, String featureName) {
            SortedMap<Integer, String> names = new TreeMap<>();
            names.put(batch, batchName);
            names.put(feature, featureName);
            for (int i = 0; i < spatial.size(); i++) names.put(spatial.get(i), Integer.toString(i));
            return names.values().toString();
        }
    }

    /** As in {@code [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]}. */
    public String layouts() {
        return input.spelling("b", "f") + "x" + kernel.spelling("o", "i") + "->" + output.spelling("b", "f");
    }

    @Override
    public String spelling() {
        return "#stablehlo.conv<" + layouts() + ">";
    }
}
