package dev.tenon.lite.target;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.TflRecurrent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Places one subgraph's computed tensors as tflite-micro does: largest first, each in the lowest gap that is free while it lives. */
final class ArenaPlan {
    private static final int ALIGNMENT = 16;

    /** Past this many tensors the plan, which compares each pair, gives way to its lower bound. */
    private static final int MOST_PLACED = 4096;

    private record Buffer(long size, int first, int last) {}

    private record Placed(Buffer buffer, long offset) {}

    private ArenaPlan() {}

    /** The bytes that a block needs, with those of the blocks that it runs. */
    static long bytes(Block block) {
        List<Operation> ops = block.ops();
        Map<Value, Integer> lastUse = new HashMap<>();
        for (int time = 0; time < ops.size(); time++) {
            for (Value value : ops.get(time).operands()) lastUse.put(value, time);
            for (Value value : ops.get(time).captures()) lastUse.put(value, time);
        }
        List<Buffer> buffers = new ArrayList<>();
        for (Value input : block.arguments()) buffers.add(new Buffer(sizeOf(input), 0, lastUse.getOrDefault(input, 0)));
        for (int time = 0; time < ops.size(); time++) {
            Operation op = ops.get(time);
            if (!Operators.isOperator(op)) continue;
            for (Value result : op.results())
                buffers.add(new Buffer(sizeOf(result), time, lastUse.getOrDefault(result, time)));
            buffers.add(new Buffer(scratch(op), time, time));
        }
        buffers.removeIf(buffer -> buffer.size == 0);
        return buffers.size() > MOST_PLACED ? peak(buffers, ops.size()) : place(buffers);
    }

    /** An unknown size counts as 1. */
    static long sizeOf(Value value) {
        DType type = value.type() instanceof TensorType ? Operators.storage(value) : null;
        if (type == null || !value.shape().isRanked()) return 0;
        long bytes = type.bytes();
        for (long size : value.shape().dims()) bytes *= size == Shape.UNKNOWN ? 1 : size;
        return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }

    private static long scratch(Operation op) {
        long bytes = 0;
        for (int region = 0; region < op.regions().size(); region++) bytes += bytes(op.body(region));
        boolean accumulates = op.resultCount() == 1 && op.result().element() instanceof QuantizedType;
        return bytes
                + switch (op.def().shortName()) {
                    case "unidirectional_sequence_lstm" ->
                        4 * sizeOf(op.operand(TflRecurrent.CELL_STATE)); // one cell state for each gate
                    case "transpose_conv", "mean", "sum" -> accumulates ? Integer.BYTES * sizeOf(op.result()) : 0;
                    default -> 0;
                };
    }

    private static long place(List<Buffer> buffers) {
        buffers.sort(Comparator.comparingLong(Buffer::size).reversed());
        List<Placed> byOffset = new ArrayList<>();
        long end = 0;
        for (Buffer buffer : buffers) {
            long offset = 0;
            for (Placed other : byOffset) {
                if (other.buffer.last < buffer.first || buffer.last < other.buffer.first) continue;
                if (other.offset - offset >= buffer.size) break;
                offset = Math.max(offset, other.offset + other.buffer.size);
            }
            int index = byOffset.size();
            while (index > 0 && byOffset.get(index - 1).offset > offset) index--;
            byOffset.add(index, new Placed(buffer, offset));
            end = Math.max(end, offset + buffer.size);
        }
        return end;
    }

    private static long peak(List<Buffer> buffers, int steps) {
        long[] live = new long[steps + 1];
        for (Buffer buffer : buffers) {
            live[buffer.first] += buffer.size;
            live[buffer.last + 1] -= buffer.size;
        }
        for (int time = 1; time < steps; time++) live[time] += live[time - 1];
        return Arrays.stream(live).max().orElseThrow();
    }
}
