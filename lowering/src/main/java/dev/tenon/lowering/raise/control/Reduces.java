package dev.tenon.lowering.raise.control;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Dims;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Raises reduce and map. */
final class Reduces {
    static final List<Rule> RULES = List.of(
            Rule.of("raise-reduce", HloReduce.REDUCE, Reduces::builtin),
            Rule.of("raise-reduce-by-halving", HloReduce.REDUCE, Reduces::byHalving),
            Rule.of(
                    "raise-map",
                    HloReduce.MAP,
                    m -> m.replaceWith(
                            Spread.apply(m, m.root().body(0), m.root().operands()))));

    private Reduces() {}

    static Tensor axes(Operation reduce) {
        return Tensor.ints(reduce.get(HloAttrs.DIMENSIONS).stream()
                .mapToLong(axis -> axis)
                .sorted()
                .toArray());
    }

    private static Outcome builtin(Match m) {
        Block body = m.root().body(0);
        Combiner combiner = Combiner.of(body);
        DType dtype = m.result().dtype();
        OpDef target = combiner == null || dtype.isComplex()
                ? null
                : switch (combiner) {
                    case ADD -> TfMath.SUM;
                    case MULTIPLY -> TfMath.PROD;
                    case MAXIMUM -> TfMath.MAX;
                    case MINIMUM -> TfMath.MIN;
                    case AND -> dtype == DType.BOOL ? TfMath.ALL : null;
                    case OR -> dtype == DType.BOOL ? TfMath.ANY : null;
                    case XOR, FIRST, SECOND -> null;
                };
        if (combiner == null || target == null || m.result().element() != dtype) return m.decline("");
        Value reduced = m.call(target, Spread.convert(m, m.operand(0), dtype), axes(m.root()));
        if (combiner.isIdentity(m.operand(1))) return m.replaceWith(reduced);
        return m.replaceWith(Spread.apply(m, body, List.of(Spread.like(m, m.operand(1), reduced), reduced)));
    }

    /** Combines neighbours until one is left, which keeps the elements in order. The spec allows any such tree. */
    private static Outcome byHalving(Match m) {
        Block body = m.root().body(0);
        int count = m.root().resultCount();
        long[] axes = axes(m.root()).longs();
        long length = 1;
        for (long axis : axes) {
            long size = m.operand(0).shape().dim((int) axis);
            m.require(size != Shape.UNKNOWN, "with such a region, the sizes of the reduced axes must be known");
            length *= size;
        }
        List<Value> rows = new ArrayList<>();
        for (int i = 0; i < count; i++)
            rows.add(Spread.convert(
                    m, leading(m, m.operand(i), axes), body.argument(i).element()));
        for (; length > 1; length = (length + 1) / 2) rows = halve(m, body, rows, length);
        List<Input> kept = Dims.sizes(m, rows.getFirst(), 1, rows.getFirst().rank());
        List<Value> arguments = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Value start =
                    Spread.convert(m, m.operand(count + i), body.argument(i).element());
            arguments.add(kept.isEmpty() ? start : m.call(TfArray.BROADCAST_TO, start, Dims.vector(m, kept)));
        }
        if (length == 0) return m.replaceWith(arguments);
        for (Value row : rows) arguments.add(Dims.reshape(m, row, kept));
        return m.replaceWith(Spread.apply(m, body, arguments));
    }

    /** Makes the reduced axes one, and the first. */
    private static Value leading(Match m, Value x, long[] axes) {
        long[] order = LongStream.concat(Arrays.stream(axes), LongStream.range(0, Dims.rank(x)))
                .distinct()
                .toArray();
        return Dims.merge(m, m.call(TfArray.TRANSPOSE, x, Tensor.ints(order)), 0, axes.length);
    }

    private static List<Value> halve(Match m, Block body, List<Value> rows, long length) {
        long even = length / 2 * 2;
        List<Value> pairs = new ArrayList<>();
        for (int first = 0; first < 2; first++) for (Value row : rows) pairs.add(slice(m, row, first, even, 2));
        List<Value> halved = new ArrayList<>(Spread.apply(m, body, pairs));
        for (int i = 0; even < length && i < rows.size(); i++)
            halved.set(i, Dims.concat(m, 0, List.of(halved.get(i), slice(m, rows.get(i), even, length, 1))));
        return halved;
    }

    private static Value slice(Match m, Value x, long from, long to, long step) {
        return m.call(TfArray.STRIDED_SLICE, x, Tensor.ints(from), Tensor.ints(to), Tensor.ints(step));
    }
}
