package dev.tenon.lowering.quant;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Folding;
import dev.tenon.ir.Func;
import dev.tenon.ir.Inference;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Use;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.pass.RemoveDeadOps;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.stablehlo.math.Recoding;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.quant.QuantMath;
import dev.tenon.stablehlo.quant.QuantizedOps;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes each quantized value the floats that it stands for, so that raising sees float ops only. Where an op rounds, a
 * {@code tfl.quantize} and a {@code tfl.dequantize} follow it, from which {@link IntegerBuiltins} takes the scales.
 */
final class QuantizedToFloat implements Pass {
    @Override
    public String name() {
        return "stablehlo-quantized-to-float";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        if (QuantTypes.values(module).stream().allMatch(value -> QuantTypes.of(value) == null)) return;
        for (Operation op : module.walk()) {
            QuantizedOps.promoteOperands(op);
            simplify(op);
        }
        new RemoveDeadOps().run(module, context);
        // What to do follows from the types, so all is decided before they change.
        List<Runnable> edits = new ArrayList<>();
        for (Func function : module.entryPoints()) planInterface(function, edits);
        for (Operation op : module.walk()) if (QuantTypes.areOn(op) && !op.has(Trait.TERMINATOR)) plan(op, edits);
        for (Value value : QuantTypes.values(module)) {
            QuantizedType type = QuantTypes.of(value);
            if (type != null) value.setType(value.tensorType().with(type.expressed()));
        }
        edits.forEach(Runnable::run);
    }

    /** Makes constants of weights, and drops the integers in which a value only travels. */
    private static void simplify(Operation op) {
        boolean reinterprets = op.is(HloMath.BITCAST_CONVERT);
        QuantizedType type = reinterprets || op.is(HloMath.UNIFORM_QUANTIZE) ? QuantTypes.of(op.result()) : null;
        if (type == null || op.operand(0).rank() != op.result().rank()) return;
        Tensor constant = op.operand(0).constant();
        if (constant != null) {
            Tensor stored = reinterprets
                    ? QuantTypes.as(type, constant)
                    : Folding.evaluate(Inference.of(op)).getFirst();
            op.replaceWith(List.of(new QuantMath(op).constant(stored)));
        } else if (reinterprets) {
            cancel(op, type);
        }
    }

    /** Cancels a bitcast from integers against the one that gave them, across reshapes and transposes. */
    private static void cancel(Operation bitcast, QuantizedType type) {
        List<Operation> way = new ArrayList<>(List.of(bitcast));
        Operation source = bitcast.operand(0).producer();
        while (source != null
                && QuantTypes.isPerTensor(type)
                && isLayout(source)
                && source.result().hasOneUse()) {
            way.add(source);
            source = source.operand(0).producer();
        }
        if (source == null
                || !source.is(HloMath.BITCAST_CONVERT)
                || !source.operand(0).element().equals(type)) return;
        if (source.result().element() != type.storage()) return;
        way.getLast().setOperand(0, source.operand(0));
        for (Operation op : way) op.result().setType(op.result().tensorType().with(type));
        bitcast.replaceWith(bitcast.operands());
    }

    private static boolean isLayout(Operation op) {
        return op.def().semantics().onlyReshapes() || op.is(TfArray.TRANSPOSE) || op.is(HloArray.TRANSPOSE);
    }

    private static void planInterface(Func function, List<Runnable> edits) {
        for (Value argument : function.arguments()) {
            QuantizedType type = QuantTypes.of(argument);
            if (type == null) continue;
            edits.add(() -> {
                QuantMath b =
                        new QuantMath(Objects.requireNonNull(function.body().first()));
                List<Use> uses = argument.uses();
                argument.setType(argument.tensorType().with(fitsFile(type) ? inFile(type) : type.storage()));
                Value reals = fitsFile(type) ? dequantize(b, argument) : b.dequantize(argument, type);
                for (Use use : uses) use.set(reals);
            });
        }
        Operation returning = function.body().terminator();
        for (int i = 0; i < returning.operandCount(); i++) {
            Use use = returning.use(i);
            QuantizedType type = QuantTypes.of(use.value());
            if (type == null) continue;
            edits.add(() -> {
                QuantMath b = new QuantMath(returning);
                use.set(
                        fitsFile(type)
                                ? b.emit(TflQuantization.QUANTIZE, inFile(type), use.value())
                                : b.quantize(use.value(), type));
            });
        }
    }

    private static void plan(Operation op, List<Runnable> edits) {
        if (op.has(Trait.CONSTANT)) {
            Tensor stored = op.get(OpDef.VALUE);
            boolean kept = staysInteger(op.result(), stored);
            edits.add(() -> op.replaceWith(List.of(constant(new QuantMath(op), stored, kept))));
            return;
        }
        if (op.is(HloMath.BITCAST_CONVERT)) {
            QuantizedType from = QuantTypes.of(op.operand(0)), to = QuantTypes.of(op.result());
            edits.add(() -> reinterpret(op, from, to));
            return;
        }
        for (Value result : op.results()) {
            QuantizedType type = QuantTypes.of(result);
            if (type != null && rounds(op, type)) edits.add(() -> roundAfter(result, type));
        }
        if (QuantizedOps.recodes(op)) edits.add(() -> op.replaceWith(op.operands()));
    }

    /** A repeated value is mostly a bound or a filler, which rules want to see. */
    private static boolean staysInteger(Value constant, Tensor stored) {
        QuantizedType type = QuantTypes.get(constant);
        boolean fits = QuantTypes.isPerTensor(type)
                ? fitsFile(type)
                : type.storage() == DType.I8 && type.expressed() == DType.F32 && QuantTypes.isCentred(type);
        boolean isWeights = constant.uses().stream()
                .anyMatch(use -> QuantizedOps.PRODUCTS.contains(use.user().def()));
        return fits && stored.size() > 0 && (isWeights || !stored.isSplat());
    }

    private static Value constant(QuantMath b, Tensor stored, boolean kept) {
        QuantizedType type = (QuantizedType) stored.type().element();
        if (kept)
            return dequantize(
                    b, b.constant(QuantTypes.as(QuantTypes.within(type.min(), type.max(), inFile(type)), stored)));
        return b.constant(
                Folding.evaluate(Inference.of(HloMath.UNIFORM_DEQUANTIZE, Attributes.EMPTY, List.of(stored), List.of()))
                        .getFirst());
    }

    private static void reinterpret(Operation op, @Nullable QuantizedType from, @Nullable QuantizedType to) {
        QuantMath b = new QuantMath(op);
        Value bits = from == null ? op.operand(0) : b.quantize(op.operand(0), from);
        TensorType wanted =
                to == null ? op.result().tensorType() : op.result().tensorType().with(to.storage());
        if (!bits.element().equals(wanted.element())) {
            bits = new Builder(Hlo.CONSTANT, op)
                    .op(HloMath.BITCAST_CONVERT, bits)
                    .type(wanted)
                    .value();
        }
        Value result = to == null ? bits : b.dequantize(bits, to);
        op.replaceWith(List.of(result));
        if (to != null && fitsFile(to)) roundAfter(result, inFile(to));
    }

    /** A sum of whole steps in 32 bits is taken not to overflow, as integer kernels take it. */
    private static boolean rounds(Operation op, QuantizedType result) {
        if (!op.regions().isEmpty()) return fitsFile(result);
        if (QuantizedOps.worksOnStorage(op)) return false;
        if (result.storage() != DType.I32 || !QuantTypes.isFull(result)) return true;
        QuantizedType exact = QuantizedOps.recodes(op) ? QuantTypes.of(op.operand(0)) : QuantizedOps.sumType(op);
        return !QuantizedOps.addsWholeSteps(op) && (exact == null || !QuantTypes.haveSameSteps(exact, result));
    }

    private static void roundAfter(Value reals, QuantizedType type) {
        Operation producer = Objects.requireNonNull(reals.producer());
        Builder builder = new Builder(Hlo.CONSTANT, Objects.requireNonNull(producer.next()));
        builder.setLocation(producer.location());
        QuantMath b = new QuantMath(builder);
        List<Use> uses = reals.uses();
        Value rounded;
        if (fitsFile(type)) {
            QuantizedType full = inFile(type);
            Value x = type.min() > full.min() ? limit(b, HloMath.MAXIMUM, reals, type, type.min()) : reals;
            if (type.max() < full.max()) x = limit(b, HloMath.MINIMUM, x, type, type.max());
            rounded = dequantize(b, b.emit(TflQuantization.QUANTIZE, full, x));
        } else {
            rounded = b.dequantize(b.quantize(reals, type), type);
        }
        for (Use use : uses) use.set(rounded);
    }

    private static Value limit(QuantMath b, OpDef def, Value x, QuantizedType type, long level) {
        Tensor bound = Recoding.dequantize(QuantTypes.as(type, Tensor.scalar(type.storage(), (double) level)));
        return b.emit(def, x, b.broadcast(b.constant(bound), List.of(), x));
    }

    private static Value dequantize(QuantMath b, Value quantized) {
        return b.emit(TflQuantization.DEQUANTIZE, DType.F32, quantized);
    }

    /** Whether TFLite's kernels take activations of this type. */
    private static boolean fitsFile(QuantizedType type) {
        boolean stored = type.storage().bytes() == 1 || (type.storage() == DType.I16 && QuantTypes.isCentred(type));
        return stored
                && type.expressed() == DType.F32
                && QuantTypes.isPerTensor(type)
                && QuantTypes.scale(type) >= Float.MIN_NORMAL;
    }

    /** A file has float scales, and no bounds but those of the storage. */
    private static QuantizedType inFile(QuantizedType type) {
        List<Double> scales =
                type.scales().stream().map(scale -> (double) scale.floatValue()).toList();
        return QuantTypes.full(
                type.storage(), scales, type.zeroPoints(), scales.size() == 1 ? QuantizedType.PER_TENSOR : type.axis());
    }
}
