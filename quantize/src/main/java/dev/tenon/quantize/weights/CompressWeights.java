package dev.tenon.quantize.weights;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.RemoveDeadOps;
import dev.tenon.lite.file.TfliteReader;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.quantize.plan.Mode;
import dev.tenon.quantize.plan.Settings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stores constants in fewer bits, for the ops whose modes need no data. An op whose kernel cannot take them so gets
 * them through a {@code dequantize}, which the interpreter runs once.
 */
public final class CompressWeights implements Pass {
    static final String CLIP = "clip-int4-weights";

    /** What can be switched off by name. */
    public static final List<String> TECHNIQUES = List.of(CLIP);

    private final Settings settings;

    public CompressWeights(Settings settings) {
        this.settings = settings;
    }

    @Override
    public String name() {
        return "compress-weights";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        List<Operation> ops = module.walk();
        Map<Operation, Map<Integer, Tensor>> forms = storedForms(ops, context);
        Map<List<Object>, Value> widened = new HashMap<>();
        for (Operation op : ops) {
            Map<Integer, Tensor> stored = forms.get(op);
            if (stored != null && !useDirectly(op, stored))
                stored.forEach((index, form) -> widen(op, index, form, widened));
        }
        if (!forms.isEmpty()) new RemoveDeadOps().run(module, context);
    }

    /**
     * The type that each layer's weights would get, if they are its second operand and become integers that no other op
     * reads. Weights that are then given as a dequantize of such integers keep them, and their scales.
     */
    public Map<Operation, QuantizedType> plannedTypes(IrModule module, PassContext context) {
        Map<Operation, QuantizedType> types = new LinkedHashMap<>();
        for (SharedWeights weights : sharedWeights(module.walk())) {
            SharedWeights.Reading reading = weights.readings.getFirst();
            if (weights.readings.size() > 1 || reading.operand() != 1) continue;
            Tensor form = weights.quantized(settings.perTensor(), context);
            if (form != null) types.put(reading.op(), Layer.typeOf(form));
        }
        return types;
    }

    /** For each op, the operands that are to be stored otherwise. */
    private Map<Operation, Map<Integer, Tensor>> storedForms(List<Operation> ops, PassContext context) {
        Map<Operation, Map<Integer, Tensor>> forms = new HashMap<>();
        Halves halves = new Halves(context);
        for (Operation op : ops) {
            Mode mode = modeOf(op);
            if (mode == Mode.FLOAT16) halves.of(op).forEach((index, form) -> put(forms, op, index, form));
            if (mode != Mode.DYNAMIC && mode != Mode.INT4) continue;
            for (int index : Layer.of(op).operands(op)) put(forms, op, index, alreadyRounded(op.operand(index)));
        }
        for (SharedWeights weights : sharedWeights(ops)) {
            Tensor form = weights.quantized(settings.perTensor(), context);
            for (SharedWeights.Reading reading : weights.readings) put(forms, reading.op(), reading.operand(), form);
        }
        return forms;
    }

    /** A kernel that Tenon does not know may need its constants as they are. */
    private Mode modeOf(Operation op) {
        boolean exempt = op.operandCount() == 0 || op.has(Trait.TERMINATOR) || op.is(Tfl.CUSTOM) || op.is(Tfl.UNKNOWN);
        return exempt ? Mode.FLOAT : settings.recipe().modeOf(op);
    }

    /** The float constants that may become integers. */
    private Collection<SharedWeights> sharedWeights(List<Operation> ops) {
        Map<List<Object>, SharedWeights> tensors = new LinkedHashMap<>();
        for (Operation op : ops) {
            Mode mode = modeOf(op);
            if (mode != Mode.WEIGHTS && mode != Mode.DYNAMIC && mode != Mode.INT4) continue;
            for (int index = 0; index < op.operandCount(); index++) {
                Tensor floats = op.operand(index).constant();
                if (floats == null || floats.type().element() != DType.F32 || floats.size() == 0) continue;
                if (countedSize(op, index) < TflQuantization.LEAST_WEIGHTS) continue;
                List<Object> content = List.of(floats.shape(), floats.contentKey());
                SharedWeights weights = tensors.computeIfAbsent(content, _ -> new SharedWeights(floats));
                weights.readings.add(new SharedWeights.Reading(op, index, mode));
            }
        }
        return tensors.values();
    }

    /** The integers behind weights that were rounded earlier, if they are symmetric as hybrid kernels need. */
    private static @Nullable Tensor alreadyRounded(Value weights) {
        Operation widening = weights.producer(TflQuantization.DEQUANTIZE);
        Tensor steps = widening == null ? null : widening.operand(0).constant();
        if (steps == null || !(steps.type().element() instanceof QuantizedType type)) return null;
        boolean symmetric =
                type.min() > Byte.MIN_VALUE && type.zeroPoints().stream().allMatch(zero -> zero == 0);
        return type.storage() == DType.I8 && symmetric ? steps : null;
    }

    private static void put(
            Map<Operation, Map<Integer, Tensor>> forms, Operation op, int index, @Nullable Tensor form) {
        if (form != null) forms.computeIfAbsent(op, _ -> new TreeMap<>()).put(index, form);
    }

    /** The weights of a recurrent layer count together. */
    private static long countedSize(Operation op, int operand) {
        List<Integer> all = Layer.of(op) == Layer.RECURRENT ? Layer.RECURRENT.operands(op) : List.of();
        if (!all.contains(operand)) return op.operand(operand).shape().size();
        return all.stream().mapToLong(index -> op.operand(index).shape().size()).sum();
    }

    /** False if the op needs floats. */
    private boolean useDirectly(Operation op, Map<Integer, Tensor> stored) {
        Layer layer = Layer.of(op);
        Mode mode = settings.recipe().modeOf(op);
        // A lookup computes nothing, so it suits the mode that computes in float.
        if (mode == Mode.FLOAT16 || (mode == Mode.WEIGHTS && !layer.isTable())) return false;
        if (layer == Layer.GATHER) return Tables.replace(op, Objects.requireNonNull(stored.get(0)));
        if (!layer.takes(op, stored)) return false;
        Builder builder = new Builder(Tfl.CONST, op);
        stored.forEach((index, form) -> op.setOperand(index, builder.constant(form)));
        if (layer == Layer.RECURRENT) op.setAttributes(op.attributes().without(TfliteReader.ORIGIN.name()));
        if (layer.hasAsymmetricOption()) op.set(TflQuantization.ASYMMETRIC_INPUTS, true);
        if (layer == Layer.DENSE && TflQuantization.isPacked(op.operand(1))) keepShapeApart(builder, op);
        return true;
    }

    /** The 4-bit kernel resizes its result only when the number of rows changes, so it misses 2x3 becoming 3x2. */
    private static void keepShapeApart(Builder builder, Operation dense) {
        if (!dense.get(TflNn.KEEP_NUM_DIMS)
                || dense.operand(0).rank() < 0
                || dense.result().shape().unknownDims() < 2) return;
        Value rows = builder.op(dense.def(), dense.operands())
                .attributes(dense.attributes())
                .set(TflNn.KEEP_NUM_DIMS, false)
                .element(DType.F32)
                .value();
        dense.replaceWith(List.of(Tables.unflattened(
                builder, rows, dense.operand(0), 1, dense.result().tensorType())));
    }

    /** Each block widens for itself: a value from outside would be copied into a loop on every call. */
    private static void widen(Operation op, int index, Tensor form, Map<List<Object>, Value> widened) {
        Value floats = widened.computeIfAbsent(
                List.of(
                        op.block(),
                        form.type(),
                        form.contentKey(),
                        form.dtype() == DType.F16 && Halves.isPaired(op, index)),
                _ -> new Builder(Tfl.CONST, op)
                        .op(TflQuantization.DEQUANTIZE, form)
                        .build()
                        .result());
        op.setOperand(index, floats);
    }
}
