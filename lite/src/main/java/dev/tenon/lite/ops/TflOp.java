package dev.tenon.lite.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one builtin operator: what it computes, how the schema stores it, and what the interpreter's
 * kernel accepts. Rewrites, the writer and the op reference all read this, so none of them can drift.
 */
public final class TflOp extends OpDef {
    /** The code of an op that exists in the IR only, such as a constant. */
    public static final int NO_CODE = -1;

    /** A condition of the kernel that the other declarations cannot express. */
    public interface Limit {
        /** Completes "it lowers to tfl.x, ...", as in "whose axis must be constant"; null if the op is fine. */
        @Nullable
        String refusal(Operation op);
    }

    private record OperandTypes(int operand, String name, List<DType> types) {}

    private final int code;
    private final Map<DType, Integer> versionByType = new LinkedHashMap<>();
    private final Map<DType, Integer> versionByStorage = new EnumMap<>(DType.class);
    private final List<ToIntFunction<Operation>> featureVersions = new ArrayList<>(0);
    private final List<OperandTypes> otherOperands = new ArrayList<>(0);
    private final List<Limit> limits = new ArrayList<>(0);
    private int typedOperand;
    private int maxRank = Integer.MAX_VALUE;
    private int optionsId;
    private boolean inSecondUnion;
    private List<Attr<?>> nonZeroDefaults = List.of();
    private List<Slot> slots = List.of();
    private List<String> runtimes = List.of();

    TflOp(String name, int code, String summary, Semantics semantics, Trait... traits) {
        super("tfl." + name, summary, semantics, traits);
        this.code = code;
    }

    /** The options table: its number in the {@code BuiltinOptions} union, and its fields in schema order. */
    TflOp options(int id, Attr<?>... fields) {
        List<Slot> stored = new ArrayList<>();
        for (Attr<?> field : fields) stored.add(Slot.of(field));
        return options(id, stored);
    }

    TflOp options(int id, List<Slot> fields) {
        optionsId = id;
        slots = List.copyOf(fields);
        return this;
    }

    /** Like {@link #options}, for a table in the {@code BuiltinOptions2} union. */
    TflOp options2(int id, List<Slot> fields) {
        inSecondUnion = true;
        return options(id, fields);
    }

    /** The fields whose default in the schema is the attribute's fallback, and not zero as for all others. */
    TflOp nonZeroDefaults(Attr<?>... fields) {
        nonZeroDefaults = List.of(fields);
        return this;
    }

    /** For a code that the schema has had from the start, but that no interpreter runs. */
    TflOp withoutKernel() {
        return limit(_ -> "which the interpreter has no kernel for").runtimes("1.5.0");
    }

    /** The kernel takes these element types from this op version on. With no such call, it takes any. */
    TflOp since(int version, DType... types) {
        for (DType type : types) versionByType.put(type, version);
        return this;
    }

    /** The kernel takes quantized types that are stored in these ways from this op version on. */
    TflOp quantizedSince(int version, DType... stored) {
        for (DType type : stored) versionByStorage.put(type, version);
        return this;
    }

    /** The kernel takes a quantized type wherever {@link #since} has said that it takes the stored integers. */
    TflOp orQuantized() {
        for (Map.Entry<DType, Integer> row : versionByType.entrySet()) {
            if (row.getKey().isInteger()) quantizedSince(row.getValue(), row.getKey());
        }
        return this;
    }

    /** The operand that {@link #since} speaks of, if not the first; -1 for the first result. */
    TflOp typedBy(int operand) {
        typedOperand = operand;
        return this;
    }

    /** The element types that another operand, such as an axis, may have. */
    TflOp operand(int index, String name, DType... types) {
        otherOperands.add(new OperandTypes(index, name, List.of(types)));
        return this;
    }

    /** The highest rank of any operand or result. */
    TflOp maxRank(int rank) {
        maxRank = rank;
        return this;
    }

    TflOp limit(Limit limit) {
        limits.add(limit);
        return this;
    }

    /** The version that the op's attributes and shapes need, apart from its types. */
    TflOp needsVersion(ToIntFunction<Operation> version) {
        featureVersions.add(version);
        return this;
    }

    /** The first TensorFlow Lite release to run each op version, from version 1 up. */
    TflOp runtimes(String... releases) {
        runtimes = List.of(releases);
        return this;
    }

    /** The number in the schema's {@code BuiltinOperator}. */
    public int code() {
        return code;
    }

    /** The number of the options table in its union; 0 if there is none. */
    public int optionsId() {
        return optionsId;
    }

    /** Whether {@link #optionsId} counts in {@code BuiltinOptions2}. */
    public boolean hasOptions2() {
        return inSecondUnion;
    }

    /**
     * Whether a file that leaves this field out means the attribute's fallback. If not, it means zero: a stride, say,
     * falls back to 1 in the IR, but to 0 in a file.
     */
    public boolean defaultsToFallback(Attr<?> field) {
        Object fallback = field.fallback();
        if (fallback instanceof Number number && number.doubleValue() == 0) return true;
        if (fallback instanceof DType type) return type == DType.F32;
        if (fallback instanceof Enum<?> constant)
            return constant == constant.getDeclaringClass().getEnumConstants()[0];
        return nonZeroDefaults.contains(field)
                || Objects.equals(fallback, false)
                || List.of().equals(fallback);
    }

    public List<Slot> slots() {
        return slots;
    }

    /** The element types that the kernel takes, with the op version that each needs; empty if it takes any. */
    public Map<DType, Integer> versionByType() {
        return Collections.unmodifiableMap(versionByType);
    }

    /** Like {@link #versionByType}, for quantized types, which go by how they are stored. */
    public Map<DType, Integer> versionByStorage() {
        return Collections.unmodifiableMap(versionByStorage);
    }

    public int maxRank() {
        return maxRank;
    }

    /** The lowest op version that runs this op correctly. */
    public int version(Operation op) {
        Integer byType = versionByType.isEmpty() ? null : versionFor(typed(op).element());
        int version = byType == null ? 1 : byType;
        for (ToIntFunction<Operation> feature : featureVersions) version = Math.max(version, feature.applyAsInt(op));
        return version;
    }

    private @Nullable Integer versionFor(ElementType element) {
        if (element instanceof QuantizedType type) return versionByStorage.get(type.storage());
        return element instanceof DType type ? versionByType.get(type) : null;
    }

    /** Whether this is an op version that the declaration knows. */
    public boolean hasVersion(int version) {
        return version >= 1 && version <= runtimes.size();
    }

    /** The first release that runs an op version, such as "2.3.0". */
    public String firstRuntime(int version) {
        return runtimes.get(version - 1);
    }

    private Value typed(Operation op) {
        return typedOperand < 0 ? op.result() : op.operand(typedOperand);
    }

    @Override
    public @Nullable String refusal(Operation op) {
        if (!versionByType.isEmpty() && versionFor(typed(op).element()) == null) {
            return "whose " + (typedOperand < 0 ? "result" : "input") + " cannot be "
                    + typed(op).element();
        }
        for (OperandTypes other : otherOperands) {
            if (other.operand >= op.operandCount() || op.operand(other.operand).isNone()) continue;
            ElementType element = op.operand(other.operand).element();
            if (!(element instanceof DType type && other.types.contains(type)))
                return "whose " + other.name + " cannot be " + element;
        }
        if (maxRank != Integer.MAX_VALUE && (exceedsRank(op.operands()) || exceedsRank(op.results()))) {
            return "which needs tensors of a known rank of at most " + maxRank;
        }
        for (Limit limit : limits) {
            String refusal = limit.refusal(op);
            if (refusal != null) return refusal;
        }
        return null;
    }

    private boolean exceedsRank(List<Value> values) {
        for (Value value : values) if (!value.isNone() && (value.rank() > maxRank || value.rank() < 0)) return true;
        return false;
    }
}
