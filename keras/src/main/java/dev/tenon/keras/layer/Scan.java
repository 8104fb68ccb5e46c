package dev.tenon.keras.layer;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Steps a cell along a sequence. The loop has the form that a microcontroller's fused LSTM is recognised by.
 *
 * @param timeAxis of the input, its mask and the outputs; the other of the first two axes is the batch
 */
record Scan(Graph g, Cell cell, int timeAxis, boolean backwards, Gap gap) {
    /** The output of a masked step, which leaves the states as they are. */
    enum Gap {
        ZERO,
        /** The output before it, or zero if there was none. */
        PREVIOUS,
        STATE
    }

    /** The outputs are in the order of the steps, so those of a backward scan are reversed. */
    record Result(@Nullable Value outputs, Value last, List<Value> states) {}

    Result loop(Value x, @Nullable Value mask, List<Value> initial, boolean keepsAll) {
        Value inputs = inOrder(wide(x));
        Value masks = mask == null ? null : inOrder(mask);
        Value length = g.size(x, timeAxis);
        List<Value> first = carried(initial, mask);
        List<Value> start = new ArrayList<>(first);
        start.replaceAll(this::wide);
        int count = start.size();
        start.add(g.constant(Graph.index(0)));
        if (keepsAll) {
            List<Value> sizes = new ArrayList<>(g.sizes(initial.get(cell.output()), 0));
            sizes.addFirst(length);
            start.add(g.zeros(sizes, inputs.dtype()));
        }
        List<Type> types = start.stream().map(Value::type).toList();
        Block condition = g.block(types, TfControl.YIELD, now -> List.of(g.call(TfMath.LESS, now.get(count), length)));
        Block body = g.block(types, TfControl.YIELD, now -> {
            Value turn = now.get(count);
            List<Value> next = step(
                    g.cast(at(inputs, turn), x.dtype()), masks == null ? null : at(masks, turn), typedAs(first, now));
            next.replaceAll(this::wide);
            Value output = output(next);
            next.add(g.add(turn, 1));
            if (keepsAll) next.add(store(now.getLast(), turn, output));
            return next;
        });
        List<Value> end = g.op(TfControl.WHILE_REGION, start)
                .types(types)
                .region(condition)
                .region(body)
                .values();
        return result(keepsAll ? g.cast(swapped(end.getLast()), x.dtype()) : null, typedAs(first, end));
    }

    /** TFLite cannot write into a tensor of 16-bit floats, and loses one that a loop reads when an input is resized. */
    private Value wide(Value x) {
        return x.dtype() == DType.F16 || x.dtype() == DType.BF16 ? g.cast(x, DType.F32) : x;
    }

    private List<Value> typedAs(List<Value> models, List<Value> values) {
        return IntStream.range(0, models.size())
                .mapToObj(i -> g.cast(values.get(i), models.get(i).dtype()))
                .toList();
    }

    /** The length must be known. */
    Result unrolled(Value x, @Nullable Value mask, List<Value> initial, boolean keepsAll) {
        if (mask != null && keepsAll && backwards && gap == Gap.ZERO) {
            // Keras zeroes these outputs by a mask that it has not reversed, and the model was trained so.
            Result result = new Scan(g, cell, timeAxis, true, Gap.PREVIOUS).unrolled(x, mask, initial, true);
            Value outputs = g.where(mask, Objects.requireNonNull(result.outputs), Graph.scalar(0, x));
            return new Result(outputs, result.last, result.states);
        }
        List<Value> inputs = steps(x);
        List<Value> masks = mask == null ? null : steps(mask);
        if (masks != null && masks.size() != inputs.size()) throw Refusal.invalid("its mask has another length");
        List<Value> carried = carried(initial, mask);
        List<Value> outputs = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            carried = step(inputs.get(i), masks == null ? null : masks.get(i), carried);
            outputs.add(output(carried));
        }
        return result(keepsAll ? g.stack(outputs, timeAxis) : null, carried);
    }

    /** What goes from step to step: the states, and then the output if a mask can make it differ from them. */
    private List<Value> carried(List<Value> initial, @Nullable Value mask) {
        if (mask == null || gap == Gap.STATE) return initial;
        List<Value> all = new ArrayList<>(initial);
        Value state = initial.get(cell.output());
        all.add(g.zeros(g.sizes(state, 0), state.dtype()));
        return all;
    }

    private List<Value> step(Value x, @Nullable Value mask, List<Value> carried) {
        List<Value> next = new ArrayList<>(cell.step().apply(x, states(carried)));
        if (mask == null) return next;
        if (gap != Gap.STATE) next.add(next.get(cell.output()));
        for (int i = 0; i < next.size(); i++) {
            boolean zero = gap == Gap.ZERO && i == next.size() - 1;
            next.set(i, g.where(mask, next.get(i), zero ? Graph.scalar(0, x) : carried.get(i)));
        }
        return next;
    }

    private List<Value> states(List<Value> carried) {
        return carried.subList(0, cell.sizes().size());
    }

    private Value output(List<Value> carried) {
        return carried.size() > cell.sizes().size() ? carried.getLast() : carried.get(cell.output());
    }

    private Result result(@Nullable Value outputs, List<Value> carried) {
        return new Result(outputs, output(carried), states(carried));
    }

    private List<Value> steps(Value x) {
        List<Value> all = g.op(TfArray.UNPACK, x).set(ArrayAttrs.AXIS, timeAxis).values();
        return backwards ? all.reversed() : all;
    }

    private Value inOrder(Value x) {
        return backwards ? g.call(TfArray.REVERSE_V2, swapped(x), Tensor.ints(0)) : swapped(x);
    }

    /** Moves time to the front, or back again. */
    private Value swapped(Value x) {
        if (timeAxis == 0) return x;
        return g.transpose(
                x, LongStream.range(0, x.rank()).map(i -> i < 2 ? 1 - i : i).toArray());
    }

    private Value at(Value sequence, Value turn) {
        return g.call(TfArray.GATHER_V2, sequence, turn, Graph.index(0));
    }

    private Value store(Value outputs, Value turn, Value output) {
        Value position = g.concat(List.of(g.reshape(turn, 1), Tensor.ints(new long[output.rank()])), 0);
        return g.call(TfControl.DYNAMIC_UPDATE_SLICE, outputs, g.expand(g.cast(output, outputs.dtype()), 0), position);
    }
}
