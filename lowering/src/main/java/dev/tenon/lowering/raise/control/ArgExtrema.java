package dev.tenon.lowering.raise.control;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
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
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.stablehlo.semantics.ScalarRegion;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Recognises a reduce of values and their positions that finds the first greatest or least. */
final class ArgExtrema {
    static final Rule RULE = Rule.of("recognise-arg-extremum", HloReduce.REDUCE, ArgExtrema::rewrite);

    /** The ops that tell numbers apart by their order alone. */
    private static final Set<OpDef> ORDERING =
            Set.of(HloMath.COMPARE, HloMath.SELECT, HloMath.MAXIMUM, HloMath.MINIMUM, HloControl.RETURN);

    private static final Set<OpDef> LOGICAL = Set.of(HloMath.AND, HloMath.OR, HloMath.NOT, HloMath.XOR);

    private ArgExtrema() {}

    private static Outcome rewrite(Match m) {
        Operation op = m.root();
        List<Integer> axes = op.get(HloAttrs.DIMENSIONS);
        if (op.resultCount() != 2 || axes.size() != 1 || !onlyOrders(op.body(0))) return m.decline("");
        Value x = m.operand(0);
        Tensor firstIndex = m.operand(3).constant();
        int axis = axes.getFirst();
        boolean plain = x.element() instanceof DType dtype
                && !dtype.isComplex()
                && dtype == op.result(0).element();
        if (!plain || x.shape().dim(axis) == 0 || !counts(m.operand(1), axis)) return m.decline("");
        // The initial pair ties with a row that holds nothing better, and must not win with another position.
        if (firstIndex == null || !firstIndex.isAll(0)) return m.decline("");
        for (Combiner extremum : List.of(Combiner.MAXIMUM, Combiner.MINIMUM)) {
            if (!extremum.isIdentity(m.operand(2)) || !finds(op, extremum)) continue;
            boolean greatest = extremum == Combiner.MAXIMUM;
            OpDef reduction =
                    x.dtype() == DType.BOOL ? (greatest ? TfMath.ANY : TfMath.ALL) : greatest ? TfMath.MAX : TfMath.MIN;
            return m.replaceWith(
                    m.call(reduction, x, Tensor.ints(axis)),
                    m.op(greatest ? TfMath.ARG_MAX : TfMath.ARG_MIN, x, Dims.of(axis))
                            .element(op.result(1).element())
                            .value());
        }
        return m.decline("");
    }

    /** Whether each element is its own position along an axis. */
    static boolean counts(Value value, int axis) {
        if (!(value.element() instanceof DType dtype) || !dtype.isInteger()) return false;
        long length = value.shape().dim(axis);
        if (dtype.bytes() < Integer.BYTES && (length == Shape.UNKNOWN || length > Byte.MAX_VALUE)) return false;
        Repeated repeated = Repeated.of(value);
        Value source = repeated.source();
        int own = repeated.places().indexOf(axis);
        Operation op = source.producer();
        if (op != null && (op.is(HloArray.IOTA) || op.is(HloArray.DYNAMIC_IOTA)))
            return op.get(HloAttrs.IOTA_DIMENSION) == own;
        long[] known = source.constantInts();
        if (known == null || own < 0) return false;
        long stride = source.shape().slice(own + 1, source.rank()).size();
        return IntStream.range(0, known.length).allMatch(i -> known[i] == i / stride % length);
    }

    private static boolean onlyOrders(Block body) {
        for (Operation op : body.ops()) {
            if (!ORDERING.contains(op.def())
                    && !(LOGICAL.contains(op.def()) && op.result().element() == DType.BOOL)) return false;
            for (Value operand : op.operands()) if (operand.block() != body) return false;
        }
        return true;
    }

    /** Front ends spell the region in many ways. As it only orders its four arguments, trying all their orders is proof. */
    private static boolean finds(Operation reduce, Combiner extremum) {
        Block body = reduce.body(0);
        ScalarRegion region = ScalarRegion.of(Inference.of(reduce), 0);
        if (!region.canRun()) return false;
        List<Tensor> arguments = new ArrayList<>();
        for (Value argument : body.arguments()) {
            long[] digits = LongStream.range(0, 256)
                    .map(i -> i >> (2 * argument.index()) & 3)
                    .toArray();
            arguments.add(Tensor.ofLongs(argument.dtype(), Shape.of(digits.length), digits));
        }
        List<long[]> given = arguments.stream().map(Tensor::longs).toList();
        List<long[]> found = region.apply(arguments).stream().map(Tensor::longs).toList();
        for (int i = 0; i < found.getFirst().length; i++) {
            long a = given.get(0)[i], b = given.get(2)[i], best = extremum.apply(a, b, DType.I64);
            long position = Math.min(
                    a == best ? given.get(1)[i] : Long.MAX_VALUE, b == best ? given.get(3)[i] : Long.MAX_VALUE);
            if (found.get(0)[i] != best || found.get(1)[i] != position) return false;
        }
        return true;
    }
}
