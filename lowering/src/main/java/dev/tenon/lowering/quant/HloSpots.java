package dev.tenon.lowering.quant;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.types.QuantTypes;
import dev.tenon.tensorflow.ops.TfXla;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves each StableHLO product, gather from a constant and sum into a function that a {@code tf.XlaCallModule} calls. */
public final class HloSpots implements Pass {
    private static final long CALLING_CONVENTION = 9;

    @Override
    public String name() {
        return "stablehlo-lift-quantizable-spots-as-functions";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Spot.liftAll(module, HloSpots::find, HloSpots::replace);
    }

    private static @Nullable Spot find(Operation op) {
        if (op.resultCount() != 1 || !(op.result().type() instanceof TensorType type) || type.element() != DType.F32)
            return null;
        // A body such as that of a reduction must stay what it is.
        if (op.parent() == null || !op.parent().is(Builtin.FUNC) || QuantTypes.areOn(op)) return null;
        if (op.is(HloMath.ADD)) return new Spot("add", List.of(op));
        if (op.is(HloArray.GATHER)) return op.operand(0).constant() == null ? null : new Spot("gather", List.of(op));
        if (!op.is(HloLinear.CONVOLUTION) && !op.is(HloLinear.DOT_GENERAL)) return null;
        return withActivation(withBias(new Spot(op.is(HloLinear.CONVOLUTION) ? "conv" : "dot_general", List.of(op))));
    }

    private static Spot withBias(Spot spot) {
        Operation add = spot.next();
        List<Operation> bias = add != null && add.is(HloMath.ADD) ? constantOps(other(add, spot)) : List.of();
        if (add == null || bias.isEmpty()) return spot;
        // The constant itself becomes an argument.
        return bias.size() == 1
                ? spot.with("bias_same_shape", List.of(add))
                : spot.with("bias", List.of(bias.getLast(), add));
    }

    private static Spot withActivation(Spot spot) {
        Operation next = spot.next();
        if (next == null) return spot;
        if (next.is(HloMath.CLAMP) && isAll(next.operand(0), 0) && isAll(next.operand(2), 6))
            return spot.with("relu6", withBounds(List.of(next.operand(0), next.operand(2)), List.of(next)));
        boolean floors = limits(spot, HloMath.MAXIMUM, 0);
        if (!floors && !limits(spot, HloMath.MINIMUM, 6)) return spot;
        Spot half = spot.with("relu", withBounds(List.of(other(next, spot)), List.of(next)));
        Operation last = half.next();
        if (last == null || !(floors ? limits(half, HloMath.MINIMUM, 6) : limits(half, HloMath.MAXIMUM, 0)))
            return floors ? half : spot;
        return spot.with("relu6", withBounds(List.of(other(next, spot), other(last, half)), List.of(next, last)));
    }

    private static boolean limits(Spot spot, OpDef def, double bound) {
        Operation next = spot.next();
        return next != null && next.is(def) && isAll(other(next, spot), bound);
    }

    private static List<Operation> withBounds(List<Value> bounds, List<Operation> clamps) {
        return Stream.concat(bounds.stream().flatMap(bound -> constantOps(bound).stream()), clamps.stream())
                .toList();
    }

    private static Value other(Operation binary, Spot spot) {
        return binary.operand(binary.operand(0) == spot.last().result() ? 1 : 0);
    }

    private static boolean isAll(Value value, double number) {
        List<Operation> ops = constantOps(value);
        return !ops.isEmpty() && ops.getFirst().get(OpDef.VALUE).isAll(number);
    }

    /** A constant and, if there is one, its broadcast. Empty for any other value. */
    private static List<Operation> constantOps(Value value) {
        Operation broadcast = value.producer(HloArray.BROADCAST_IN_DIM);
        Operation constant = (broadcast == null ? value : broadcast.operand(0)).producer();
        if (constant == null || !constant.has(Trait.CONSTANT)) return List.of();
        return broadcast == null ? List.of(constant) : List.of(constant, broadcast);
    }

    private static void replace(Spot spot, Func function, List<Value> arguments) {
        Value result = spot.last().result();
        Operation call = new Builder(Hlo.CONSTANT, spot.last())
                .op(TfXla.CALL_MODULE, arguments)
                .set(TfXla.VERSION, CALLING_CONVENTION)
                .set(TfXla.MODULE, Bytes.of(""))
                .set(TfXla.PLATFORMS, List.of("CPU"))
                .set(TfXla.SOUT, List.of(result.shape()))
                .set(TfXla.ENTRY_FUNCTION, function.name())
                .set(Attr.string("_original_entry_function"), function.name())
                .set(Spot.TRAIT, Spot.QUANTIZABLE)
                .type(result.type())
                .build();
        spot.last().replaceWith(call.results());
    }
}
