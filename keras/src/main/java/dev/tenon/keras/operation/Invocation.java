package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Json;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Call;
import dev.tenon.keras.layer.Graph;
import dev.tenon.keras.layer.Nest;
import java.util.List;
import java.util.function.Function;

/** One call of an operation. Keras moves parameters between its config and its arguments, so here they are one. */
final class Invocation {
    private final Call call;
    private final boolean isKerasOp;
    private int positions;

    private Invocation(Call call, boolean isKerasOp) {
        this.call = call;
        this.isKerasOp = isKerasOp;
    }

    static Nest run(Call call, boolean isKerasOp, Function<Invocation, Nest> body) {
        if (!isKerasOp) call.options().ignore("function", "dtype");
        Invocation op = new Invocation(call, isKerasOp);
        Nest result = body.apply(op);
        if (!call.argument(op.positions, "").isNone())
            throw Refusal.unsupported("Tenon does not know its argument number " + (op.positions + 1));
        return result;
    }

    Call call() {
        return call;
    }

    Graph graph() {
        return call.graph();
    }

    /** Whether this is a class of {@code keras.ops}, which follows NumPy, and not a TensorFlow function. */
    boolean isKerasOp() {
        return isKerasOp;
    }

    /** A parameter, under whichever of its names. Keras 2 records only the first one by position. */
    Argument get(int position, String... names) {
        positions = Math.max(positions, position + 1);
        for (String name : names) {
            Nest given = call.argument(position, name);
            if (given.isNone() && isKerasOp) given = new Nest.Plain(call.option(name));
            if (!given.isNone()) return new Argument(graph(), name, given);
        }
        return new Argument(graph(), names[0], new Nest.Plain(Json.none(names[0])));
    }

    Argument get(String... names) {
        return get(-1, names);
    }

    Argument first() {
        return get(0, "x");
    }

    Value x() {
        return first().tensor();
    }

    /** The first argument, with integers made floats. */
    Value floats() {
        Value x = x();
        return x.dtype().isFloat() ? x : graph().cast(x, DType.F32);
    }

    /** These parameters cannot change the result. */
    void ignore(String... names) {
        for (String name : names) get(name);
    }

    /** Refuses any of these flags that is on. */
    void requireOff(String... names) {
        for (String name : names) if (get(name).bool(false)) throw get(name).unsupported();
    }

    boolean keepsDims() {
        return get("keepdims", "keep_dims").bool(false);
    }

    /** The type that operands meet in. In TensorFlow they have one already, which the file omits for constants. */
    DType commonType(List<Argument> operands) {
        if (isKerasOp) return Promotion.of(operands);
        for (Argument operand : operands) if (operand.isTyped()) return operand.dtype();
        return operands.getFirst().dtype();
    }

    List<Value> promoted(List<Argument> operands) {
        if (operands.isEmpty()) throw Refusal.invalid("it has no operands");
        DType dtype = commonType(operands);
        return operands.stream().map(operand -> operand.tensor(dtype)).toList();
    }
}
