package dev.tenon.keras.layer;

import dev.tenon.ir.OpDef;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Variables;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The equations of Keras's cells. Each reads its options from a call of the cell, or of the layer that hides one. */
final class Cells {
    private final Call call;
    private final Graph g;
    private final Variables weights;

    Cells(Call call, Variables weights) {
        this.call = call;
        this.g = call.graph();
        this.weights = weights;
        call.options().ignore("dropout", "recurrent_dropout", "unit_forget_bias");
        call.options().ignore("implementation", "use_cudnn", "enable_caching_device");
    }

    /** Input and recurrent weights, with their gates side by side. */
    private record Kernels(Value input, Value recurrent) {}

    Cell simple(Value inputs) {
        Kernels kernels = kernels(inputs, 1);
        Value bias = bias(units());
        return dense(1, (x, last) -> List.of(activate(sum(kernels, bias, x, last.getFirst()))));
    }

    Cell lstm(Value inputs) {
        return lstm(kernels(inputs, 4), bias(4 * units()));
    }

    Cell cudnnLstm(Value inputs) {
        Kernels kernels = cudnnKernels(inputs, 4);
        List<Value> biases = g.split(call.weight(weights, "bias", 8 * units()), 2, 0);
        return lstm(kernels, g.add(biases.get(0), biases.get(1)));
    }

    private Cell lstm(Kernels kernels, @Nullable Value bias) {
        return dense(2, (x, last) -> lstmStates(sum(kernels, bias, x, last.get(0)), last.get(1)));
    }

    /** An LSTM's output and memory, from the sums of its four gates along the last axis. */
    List<Value> lstmStates(Value sums, Value memory) {
        List<Value> gates = g.split(sums, 4, sums.rank() - 1);
        Value next = g.add(g.mul(gate(gates.get(1)), memory), g.mul(gate(gates.get(0)), activate(gates.get(2))));
        return List.of(g.mul(gate(gates.get(3)), activate(next)), next);
    }

    Cell gru(Value inputs) {
        Kernels kernels = kernels(inputs, 3);
        if (call.option("reset_after").bool(false)) return gruResettingAfter(kernels, bias(2, 3 * units()));
        Value bias = bias(3 * units());
        List<Value> recurrent = g.split(kernels.recurrent, 3, 1);
        Value gates = g.concat(recurrent.subList(0, 2), 1);
        return dense(1, (x, last) -> {
            Value h = last.getFirst();
            List<Value> fed = g.split(biased(g.matmul(x, kernels.input), bias), 3, 1);
            List<Value> kept = g.split(g.matmul(h, gates), 2, 1);
            return gruStates(h, fed, kept, reset -> g.matmul(g.mul(reset, h), recurrent.get(2)));
        });
    }

    Cell cudnnGru(Value inputs) {
        return gruResettingAfter(cudnnKernels(inputs, 3), g.reshape(call.weight(weights, "bias", 6 * units()), 2, -1));
    }

    private Cell gruResettingAfter(Kernels kernels, @Nullable Value biases) {
        Value inputBias = biases == null ? null : g.pick(biases, 0);
        Value recurrentBias = biases == null ? null : g.pick(biases, 1);
        return dense(1, (x, last) -> {
            Value h = last.getFirst();
            List<Value> fed = g.split(biased(g.matmul(x, kernels.input), inputBias), 3, 1);
            List<Value> kept = g.split(biased(g.matmul(h, kernels.recurrent), recurrentBias), 3, 1);
            return gruStates(h, fed, kept, reset -> g.mul(reset, kept.get(2)));
        });
    }

    /** {@code recalled} gives the candidate's recurrent term, from the reset gate. */
    private List<Value> gruStates(Value h, List<Value> fed, List<Value> kept, UnaryOperator<Value> recalled) {
        Value update = gate(g.add(fed.get(0), kept.get(0)));
        Value reset = gate(g.add(fed.get(1), kept.get(1)));
        Value candidate = activate(g.add(fed.get(2), recalled.apply(reset)));
        return List.of(g.add(g.mul(update, h), g.mul(g.sub(Graph.scalar(1, h), update), candidate)));
    }

    private Cell dense(int states, BiFunction<Value, List<Value>, List<Value>> step) {
        return new Cell(Collections.nCopies(states, List.of(Graph.index(units()))), 0, step);
    }

    private long units() {
        return call.option("units").integer();
    }

    private Kernels kernels(Value inputs, int gates) {
        return new Kernels(
                call.weight(weights, "kernel", inputs.shape().dim(inputs.rank() - 1), gates * units()),
                call.weight(weights, "recurrent_kernel", units(), gates * units()));
    }

    private Kernels cudnnKernels(Value inputs, int gates) {
        Kernels stored = kernels(inputs, gates);
        return new Kernels(fromCudnn(stored.input, gates), fromCudnn(stored.recurrent, gates));
    }

    /** cuDNN reads the numbers of each gate as one row for each unit, whatever shape Keras gives them. */
    private Value fromCudnn(Value kernel, int gates) {
        return g.concat(
                g.split(kernel, gates, 1).stream()
                        .map(gate -> g.transpose(g.reshape(gate, units(), -1), 1, 0))
                        .toList(),
                1);
    }

    @Nullable
    Value bias(long... dims) {
        return call.option("use_bias").bool(true) ? call.weight(weights, "bias", dims) : null;
    }

    Value biased(Value x, @Nullable Value bias) {
        return bias == null ? x : g.add(x, bias);
    }

    private Value sum(Kernels kernels, @Nullable Value bias, Value x, Value h) {
        return g.add(biased(g.matmul(x, kernels.input), bias), g.matmul(h, kernels.recurrent));
    }

    private Value activate(Value x) {
        return apply("activation", TfMath.TANH, x);
    }

    private Value gate(Value x) {
        return apply("recurrent_activation", TfMath.SIGMOID, x);
    }

    /** Only the cuDNN layers, which have no choice, leave these options out. */
    private Value apply(String option, OpDef fixed, Value x) {
        return call.options().has(option) ? Activations.apply(call, call.option(option), x) : g.call(fixed, x);
    }
}
