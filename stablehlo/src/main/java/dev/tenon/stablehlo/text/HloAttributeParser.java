package dev.tenon.stablehlo.text;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.Lexer;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.HloEnum;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.stablehlo.ops.HloBounds;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the attributes that {@code dev.tenon.stablehlo.ops} has classes for. */
final class HloAttributeParser {
    private static final String INDEX_VECTOR = "index_vector_dim";

    private HloAttributeParser() {}

    /** Null for any other. */
    static @Nullable Attribute parse(String name, Lexer lexer) {
        return switch (name.replace("#mhlo", "#stablehlo")) {
            case "#stablehlo" -> enumeration(lexer);
            case "#stablehlo.dot" -> dot(lexer);
            case "#stablehlo.gather" -> gather(lexer);
            case "#stablehlo.scatter" -> scatter(lexer);
            case "#stablehlo.conv" -> conv(lexer);
            case "#stablehlo.bounds" -> bounds(lexer, "<", ">");
            case "#stablehlo.type_extensions" -> {
                lexer.expectWords("<bounds =");
                HloBounds bounds = bounds(lexer, "[", "]");
                lexer.expect(">");
                yield bounds;
            }
            default -> null;
        };
    }

    private static @Nullable Attribute enumeration(Lexer lexer) {
        lexer.expect("<");
        for (EnumNotation kind : EnumNotation.values()) {
            if (!lexer.acceptWord(kind.mnemonic())) continue;
            HloEnum constant = kind.parse(lexer);
            lexer.expect(">");
            return constant;
        }
        return null;
    }

    private static HloBounds bounds(Lexer lexer, String open, String close) {
        // Before there was a question mark, there was -1.
        return new HloBounds(lexer.list(
                open,
                () -> lexer.accept("?") || lexer.accept("-1")
                        ? Shape.UNKNOWN
                        : lexer.natural("a bound", Long.MAX_VALUE),
                close));
    }

    private static DotAxes dot(Lexer lexer) {
        lexer.expect("<");
        Struct fields = new Struct(lexer);
        return fields.finish(new DotAxes(
                fields.axes("lhs_batching_dimensions"),
                fields.axes("rhs_batching_dimensions"),
                fields.axes("lhs_contracting_dimensions"),
                fields.axes("rhs_contracting_dimensions")));
    }

    private static GatherAxes gather(Lexer lexer) {
        lexer.expect("<");
        Struct fields = new Struct(lexer);
        return fields.finish(new GatherAxes(
                fields.axes("offset_dims"),
                fields.axes("collapsed_slice_dims"),
                fields.axes("operand_batching_dims"),
                fields.axes("start_indices_batching_dims"),
                fields.axes("start_index_map"),
                fields.axis(INDEX_VECTOR)));
    }

    private static ScatterAxes scatter(Lexer lexer) {
        lexer.expect("<");
        Struct fields = new Struct(lexer);
        return fields.finish(new ScatterAxes(
                fields.axes("update_window_dims"),
                fields.axes("inserted_window_dims"),
                fields.axes("input_batching_dims"),
                fields.axes("scatter_indices_batching_dims"),
                fields.axes("scatter_dims_to_operand_dims"),
                fields.axis(INDEX_VECTOR)));
    }

    private static ConvAxes conv(Lexer lexer) {
        lexer.expect("<");
        if (!lexer.acceptWord("raw")) {
            ConvAxes axes = layouts(lexer);
            lexer.expect(">");
            return axes;
        }
        Struct fields = new Struct(lexer);
        return fields.finish(new ConvAxes(
                fields.layout("input", "batch", "feature"),
                fields.layout("kernel", "output_feature", "input_feature"),
                fields.layout("output", "batch", "feature")));
    }

    static ConvAxes layouts(Lexer lexer) {
        ConvAxes.Layout input = layout(lexer, "b", "f");
        lexer.expect("x");
        ConvAxes.Layout kernel = layout(lexer, "o", "i");
        lexer.expect("->");
        return new ConvAxes(input, kernel, layout(lexer, "b", "f"));
    }

    private static ConvAxes.Layout layout(Lexer lexer, String batch, String feature) {
        int start = lexer.position();
        String what = batch + ", " + feature + " or a spatial axis";
        List<String> labels = lexer.list(
                "[",
                () -> Character.isDigit(lexer.peek()) ? "" + lexer.natural(what, Lexer.MAX_DEPTH) : lexer.word(what),
                "]");
        List<Integer> spatial = new ArrayList<>();
        for (int i = 0; i < Math.min(labels.size() - 2, Lexer.MAX_DEPTH); i++) spatial.add(labels.indexOf("" + i));
        ConvAxes.Layout layout =
                new ConvAxes.Layout(labels.indexOf(batch), labels.indexOf(feature), List.copyOf(spatial));
        if (layout.isPermutation() && labels.size() == spatial.size() + 2) return layout;
        throw lexer.error(
                start, "a layout has " + batch + ", " + feature + " and each spatial axis from 0 up, once each");
    }

    static List<Integer> axes(Lexer lexer) {
        return List.copyOf(lexer.list("[", () -> axis(lexer), "]"));
    }

    private static int axis(Lexer lexer) {
        // One that does not fit stays out of range.
        return Math.clamp(lexer.integer(DType.I64), Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    /** Named axes and lists of axes, up to a closing angle bracket. What is left out is 0 or empty. */
    private static final class Struct {
        private record Field(int position, boolean isList, List<Integer> axes) {}

        private final Lexer lexer;
        private final int start;
        private final Map<String, Field> unread = new LinkedHashMap<>();
        private final List<String> known = new ArrayList<>();

        Struct(Lexer lexer) {
            this.lexer = lexer;
            this.start = lexer.position();
            while (!lexer.accept(">")) {
                int position = lexer.position();
                String name = lexer.word("a field's name or '>'");
                lexer.expect("=");
                boolean isList = lexer.peek() == '[';
                List<Integer> axes = isList ? HloAttributeParser.axes(lexer) : List.of(HloAttributeParser.axis(lexer));
                if (unread.put(name, new Field(position, isList, axes)) != null)
                    throw lexer.error(position, name + " is given twice");
                if (lexer.peek() != '>') lexer.expect(",");
            }
        }

        List<Integer> axes(String name) {
            return take(name, true);
        }

        int axis(String name) {
            List<Integer> one = take(name, false);
            return one.isEmpty() ? 0 : one.getFirst();
        }

        ConvAxes.Layout layout(String owner, String batch, String feature) {
            ConvAxes.Layout layout = new ConvAxes.Layout(
                    axis(owner + "_" + batch + "_dimension"),
                    axis(owner + "_" + feature + "_dimension"),
                    axes(owner + "_spatial_dimensions"));
            if (layout.isPermutation()) return layout;
            throw lexer.error(start, "the " + owner + " must have each of its axes named once");
        }

        private List<Integer> take(String name, boolean isList) {
            known.add(name);
            Field field = unread.remove(name);
            if (field == null) return List.of();
            if (field.isList == isList) return field.axes;
            throw lexer.error(field.position, name + (isList ? " takes a list of axes" : " takes one axis"));
        }

        <T> T finish(T attribute) {
            if (unread.isEmpty()) return attribute;
            Map.Entry<String, Field> extra = unread.entrySet().iterator().next();
            throw lexer.error(
                    extra.getValue().position,
                    "there is no field " + extra.getKey(),
                    "use one of " + Texts.join(known));
        }
    }
}
