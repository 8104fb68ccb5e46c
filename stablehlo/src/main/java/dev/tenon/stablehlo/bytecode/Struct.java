package dev.tenon.stablehlo.bytecode;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.bytecode.Decoder;
import dev.tenon.ir.text.Fragments;
import dev.tenon.ir.text.Lexer;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.GatherAxes;
import dev.tenon.stablehlo.attr.ScatterAxes;
import dev.tenon.stablehlo.text.HloText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** The attributes that are made of named parts. Bytecode stores the parts in this order. */
enum Struct {
    CONV("""
            input_batch_dimension input_feature_dimension input_spatial_dimensions:INTS
            kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions:INTS
            output_batch_dimension output_feature_dimension output_spatial_dimensions:INTS"""),
    DOT("""
            lhs_batching_dimensions:INTS rhs_batching_dimensions:INTS
            lhs_contracting_dimensions:INTS rhs_contracting_dimensions:INTS"""),
    GATHER("""
            offset_dims:INTS collapsed_slice_dims:INTS +operand_batching_dims:INTS +start_indices_batching_dims:INTS
            start_index_map:INTS index_vector_dim"""),
    SCATTER("""
            update_window_dims:INTS inserted_window_dims:INTS +input_batching_dims:INTS
            +scatter_indices_batching_dims:INTS scatter_dims_to_operand_dims:INTS index_vector_dim"""),
    DOT_ALGORITHM("""
            lhs_precision_type:ANY_TYPE rhs_precision_type:ANY_TYPE accumulation_type:ANY_TYPE lhs_component_count
            rhs_component_count num_primitive_operations allow_imprecise_accumulation:BOOL"""),
    CHANNEL_HANDLE("handle type"),
    OUTPUT_OPERAND_ALIAS("output_tuple_indices:INTS operand_index operand_tuple_indices:INTS"),
    RESULT_ACCURACY("atol:REAL rtol:REAL ulps mode:ATTRIBUTE");

    /** As an attribute, a list of integers is a tensor. */
    enum Kind {
        INT,
        INTS,
        REAL,
        BOOL,
        ANY_TYPE,
        ATTRIBUTE
    }

    /** One that is {@code late} came with the second version of its op, and is empty in the first. */
    record Part(String name, Kind kind, boolean late) {}

    @SuppressWarnings("ImmutableEnumChecker") // filled once
    final List<Part> parts = new ArrayList<>();

    Struct(String layout) {
        for (String word : layout.split("\\s", -1)) {
            String[] halves = word.replace("+", "").split(":", 2);
            parts.add(
                    new Part(halves[0], halves.length == 1 ? Kind.INT : Kind.valueOf(halves[1]), word.startsWith("+")));
        }
    }

    static Tensor ints(long... values) {
        return Tensor.ofLongs(DType.I64, Shape.of(values.length), values);
    }

    static Attribute integer(long value) {
        return new Attribute.Int(value, DType.I64);
    }

    Attribute read(Decoder in) {
        List<Attribute> values = new ArrayList<>();
        for (Part part : parts) {
            values.add(
                    switch (part.kind) {
                        case INT -> integer(in.signed());
                        case INTS -> ints(in.signeds());
                        case REAL -> new Attribute.Real(in.real(), DType.F64);
                        case BOOL -> new Attribute.Bool(in.unsignedByte() != 0);
                        case ANY_TYPE -> new Attribute.OfType(in.type());
                        case ATTRIBUTE -> in.attribute();
                    });
        }
        return join(values);
    }

    /** The attribute that has these parts. */
    Attribute join(List<Attribute> v) {
        return switch (this) {
            case CONV -> new ConvAxes(layout(v, 0, 1, 2), layout(v, 4, 3, 5), layout(v, 6, 7, 8));
            case DOT -> new DotAxes(axes(v, 0), axes(v, 1), axes(v, 2), axes(v, 3));
            case GATHER -> new GatherAxes(axes(v, 0), axes(v, 1), axes(v, 2), axes(v, 3), axes(v, 4), axis(v, 5));
            case SCATTER -> new ScatterAxes(axes(v, 0), axes(v, 1), axes(v, 2), axes(v, 3), axes(v, 4), axis(v, 5));
            default -> {
                StringJoiner text = new StringJoiner(", ", prefix(), ">");
                for (int i = 0; i < v.size(); i++) text.add(parts.get(i).name + " = " + spell(v, i));
                yield Fragments.parse(text.toString(), HloText.SYNTAX);
            }
        };
    }

    private String prefix() {
        return "#stablehlo." + name().toLowerCase(Locale.ROOT) + "<";
    }

    private String spell(List<Attribute> values, int index) {
        if (parts.get(index).kind == Kind.INTS) return axes(values, index).toString();
        return Fragments.spell(values.get(index)).replaceFirst(" : [if]64$", "");
    }

    private ConvAxes.Layout layout(List<Attribute> values, int batch, int feature, int spatial) {
        ConvAxes.Layout layout = new ConvAxes.Layout(axis(values, batch), axis(values, feature), axes(values, spatial));
        if (!layout.isPermutation()) throw new InvalidOpException("a convolution must name each of its axes once");
        return layout;
    }

    private int axis(List<Attribute> values, int index) {
        return Attr.i32(parts.get(index).name).decode(values.get(index));
    }

    private List<Integer> axes(List<Attribute> values, int index) {
        String name = parts.get(index).name;
        if (values.get(index) instanceof Tensor list && list.size() > Lexer.MAX_DEPTH)
            throw new InvalidOpException(name + " has more than " + Lexer.MAX_DEPTH + " axes");
        return Attr.axes(name).decode(values.get(index));
    }

    /** Whether an attribute is known by a spelling of this kind. */
    boolean spells(Attribute attribute) {
        return attribute instanceof Attribute.Opaque(String text) && text.startsWith(prefix());
    }

    /** The parts of an attribute of this kind. */
    List<Attribute> split(Attribute attribute) {
        List<?> fields = switch (attribute) {
            case ConvAxes(ConvAxes.Layout in, ConvAxes.Layout kernel, ConvAxes.Layout out)
            when this == CONV ->
                List.of(
                        in.batch(),
                        in.feature(),
                        in.spatial(),
                        kernel.feature(),
                        kernel.batch(),
                        kernel.spatial(),
                        out.batch(),
                        out.feature(),
                        out.spatial());
            case DotAxes a
            when this == DOT -> List.of(a.lhsBatch(), a.rhsBatch(), a.lhsContracted(), a.rhsContracted());
            case GatherAxes a
            when this == GATHER ->
                List.of(a.offsets(), a.collapsed(), a.operandBatch(), a.indicesBatch(), a.indexed(), a.indexVector());
            case ScatterAxes a
            when this == SCATTER ->
                List.of(a.window(), a.inserted(), a.operandBatch(), a.indicesBatch(), a.indexed(), a.indexVector());
            case Attribute.Opaque(String text) when spells(attribute) -> spelledFields(text);
            default -> throw new InvalidOpException("expected " + prefix() + "...>");
        };
        return fields.stream().map(Struct::asAttribute).toList();
    }

    private static Attribute asAttribute(Object field) {
        if (field instanceof List<?> axes)
            return ints(axes.stream().mapToLong(axis -> (Integer) axis).toArray());
        return field instanceof Integer axis ? integer(axis) : (Attribute) field;
    }

    /** Between braces, the fields read as a dictionary. A number that is left out is 0. */
    private List<Object> spelledFields(String text) {
        String braced = "{" + text.substring(prefix().length(), text.length() - 1) + "}";
        Attributes given = Attributes.of(((Attribute.Dict) Fragments.parse(braced, HloText.SYNTAX)).entries());
        List<Object> fields = new ArrayList<>();
        for (Part part : parts) {
            fields.add(
                    switch (part.kind) {
                        case INT -> integer(given.get(Attr.i64(part.name).orElse(0L)));
                        case INTS -> given.get(Attr.i32(part.name).list().orElse(List.of()));
                        case REAL ->
                            given.get(Attr.plain(part.name, Attribute.Real.class)
                                    .orElse(new Attribute.Real(0, DType.F64)));
                        default -> given.get(Attr.plain(part.name, Attribute.class));
                    });
        }
        return fields;
    }
}
