package dev.tenon.stablehlo.bytecode;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.OpaqueType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.text.Lexer;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An attribute of a StableHLO op, and the attributes that stand for it in VHLO. VHLO has no optional ones: it stores a
 * default instead.
 *
 * @param only the version of the op that has it, or 0 if all do
 */
record Slot(
        String name, boolean optional, int only, @Nullable Struct struct) {
    private static final Attribute NONE = new Attribute.OfType(OpaqueType.NONE);
    private static final Attribute FALSE = new Attribute.Bool(false);
    private static final Attribute NO_ENTRIES = new Attribute.Dict(Map.of());
    private static final Attribute NO_ITEMS = new Attribute.Array(List.of());
    private static final Attribute USUAL_ACCURACY = Struct.RESULT_ACCURACY.join(List.of(
            new Attribute.Real(0, DType.F64),
            new Attribute.Real(0, DType.F64),
            Struct.integer(0),
            Enums.ACCURACY_MODE.constants.getFirst()));

    /** Unit attributes, which VHLO stores as booleans. */
    private static final Set<String> FLAGS = Set.of("use_global_device_ids", "has_dynamic_root");

    /** VHLO stores symbols as strings. */
    private static final Set<String> SYMBOLS = Set.of("callee", "decomposition", "called_computations");

    /** See {@link VhloOps} for the notation. */
    static Slot parse(String word) {
        String[] halves = word.replaceAll("[-+?]", "").split(":", 2);
        int only = word.startsWith("-") ? 1 : word.startsWith("+") ? 2 : 0;
        return new Slot(halves[0], word.contains("?"), only, halves.length == 1 ? null : Struct.valueOf(halves[1]));
    }

    boolean isIn(int version) {
        return only == 0 || only == version;
    }

    /** The names of all the parts, in order. A collective op, whose channel is optional, stores only its id. */
    private List<String> parts() {
        if (struct == Struct.CHANNEL_HANDLE)
            return optional ? List.of("channel_id") : List.of("channel_id", "channel_type");
        return struct == null
                ? List.of(name)
                : struct.parts.stream().map(Struct.Part::name).toList();
    }

    /** The attributes that a version of the VHLO op has for this slot. */
    List<String> storedNames(int version) {
        if (!isIn(version)) return List.of();
        List<String> names = new ArrayList<>(parts());
        if (struct != null && version == 1)
            for (Struct.Part part : struct.parts) if (part.late()) names.remove(part.name());
        return names;
    }

    /** Replaces the attributes of VHLO with that of StableHLO. */
    void read(Map<String, Attribute> attributes, int version) {
        if (!isIn(version)) return;
        List<String> stored = storedNames(version);
        List<Attribute> values = new ArrayList<>();
        for (String part : parts()) {
            Attribute value = stored.contains(part) ? attributes.remove(part) : Struct.ints();
            if (value == null) throw new InvalidOpException("an op lacks its attribute " + part);
            values.add(value);
        }
        Attribute first = values.getFirst();
        // What a later version dropped had no effect.
        if (only == 1 || (struct != null && optional && first.equals(absent()))) return;
        if (struct == Struct.CHANNEL_HANDLE && optional) values.add(Struct.integer(0));
        if (struct != null) attributes.put(name, struct.join(values));
        else if (!FLAGS.contains(name)) attributes.put(name, SYMBOLS.contains(name) ? symbols(first) : first);
        else if (!first.equals(FALSE)) attributes.put(name, new Attribute.Unit());
    }

    private static Attribute symbols(Attribute stored) {
        if (stored instanceof Attribute.Array(List<Attribute> items))
            return new Attribute.Array(items.stream().map(Slot::symbols).toList());
        return stored instanceof Bytes text ? new Attribute.Symbol(text.text()) : stored;
    }

    /** What each part is of a struct that is left out. */
    private Attribute absent() {
        return struct == Struct.DOT_ALGORITHM ? NONE : Struct.integer(0);
    }

    /** The attributes that stand for this slot in any version of the op. */
    Map<String, Attribute> write(Attributes all) {
        Attribute value = all.find(name);
        if (value == null && optional) value = struct != null ? absent() : usual(all);
        if (value == null) throw new InvalidOpException("attribute " + name + " is missing");
        if (FLAGS.contains(name) && value instanceof Attribute.Unit) value = new Attribute.Bool(true);
        if (name.equals("api_version")) value = new ApiVersion(Attr.i32(name).decode(value));
        List<String> names = parts();
        boolean whole = struct == null || all.find(name) == null;
        List<Attribute> values = whole
                ? Collections.nCopies(names.size(), value)
                : Objects.requireNonNull(struct).split(value);
        Map<String, Attribute> stored = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) stored.put(names.get(i), values.get(i));
        return stored;
    }

    /** Whether an op means the same without this attribute. */
    boolean isUsual(Attributes all) {
        Attribute given = all.find(name);
        if (given == null) return true;
        if (!optional || struct != null) return false;
        Attribute value = given instanceof Attribute.DenseArray(Tensor values) ? values : given;
        return switch (name) {
            case "precision_config" ->
                value instanceof Attribute.Array(List<Attribute> items)
                        && items.stream().allMatch(HloEnum.Precision.DEFAULT::equals);
            case "operand_layouts", "result_layouts" ->
                isEmpty(all.find("operand_layouts")) && isEmpty(all.find("result_layouts"));
            case "backend_config" -> value.equals(NO_ENTRIES) || value.equals(Bytes.of(""));
            case "version" -> value instanceof Attribute.Int number && number.value() == 0;
            case "source_target_pairs" -> value instanceof Tensor pairs && pairs.size() == 0;
            case "result_accuracy" ->
                Struct.RESULT_ACCURACY.spells(value)
                        && Struct.RESULT_ACCURACY
                                .join(Struct.RESULT_ACCURACY.split(value))
                                .equals(USUAL_ACCURACY);
            default -> value.equals(usual(all));
        };
    }

    private static boolean isEmpty(@Nullable Attribute list) {
        return list == null || list.equals(NO_ITEMS);
    }

    /** What VHLO stores where StableHLO leaves the attribute out. */
    private @Nullable Attribute usual(Attributes all) {
        return switch (name) {
            case "has_dynamic_root",
                    "has_side_effect",
                    "indices_are_sorted",
                    "is_host_transfer",
                    "is_stable",
                    "lower",
                    "unique_indices",
                    "use_global_device_ids" -> FALSE;
            case "arg_attrs",
                    "called_computations",
                    "layout",
                    "operand_layouts",
                    "output_operand_aliases",
                    "res_attrs",
                    "result_layouts",
                    "result_tilings" -> NO_ITEMS;
            case "infeed_config", "outfeed_config", "sym_visibility" -> Bytes.of("");
            case "known_expanding_dimensions", "known_nonexpanding_dimensions", "source_target_pairs" -> Struct.ints();
            case "base_dilations", "lhs_dilation", "rhs_dilation", "window_dilations", "window_strides" ->
                filled(DType.I64, 1, windowRank(all));
            case "padding" -> filled(DType.I64, 0, windowRank(all), 2);
            case "window_reversal" -> filled(DType.BOOL, 0, windowRank(all));
            case "api_version" -> new Attribute.Int(ApiVersion.ORIGINAL, DType.I32);
            case "backend_config" -> ApiVersion.isTyped(all) ? NO_ENTRIES : Bytes.of("");
            case "compare_type" -> HloEnum.CompareType.NOTYPE;
            case "composite_attributes" -> NO_ENTRIES;
            case "dimension" -> Struct.integer(-1);
            case "precision_config" ->
                new Attribute.Array(List.of(HloEnum.Precision.DEFAULT, HloEnum.Precision.DEFAULT));
            case "result_accuracy" -> USUAL_ACCURACY;
            case "version" -> Struct.integer(0);
            default -> null;
        };
    }

    private static Tensor filled(DType type, int value, long... dims) {
        return Tensor.splat(Shape.of(dims), Tensor.scalar(type, value));
    }

    private static long windowRank(Attributes all) {
        Attribute window = all.find(HloAttrs.WINDOW_DIMENSIONS.name());
        if (window instanceof Tensor sizes) return Math.min(sizes.size(), Lexer.MAX_DEPTH);
        if (window instanceof Attribute.DenseArray(Tensor sizes)) return sizes.size();
        return all.get(HloAttrs.CONV_AXES).input().spatial().size();
    }
}
