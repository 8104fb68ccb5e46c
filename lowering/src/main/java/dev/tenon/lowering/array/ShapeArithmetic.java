package dev.tenon.lowering.array;

import static dev.tenon.lowering.emit.Row.expand;

import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.array.Origins.Origin;
import dev.tenon.tensorflow.ops.TfArray;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shortens the arithmetic that models do on shapes which are only partly known. */
final class ShapeArithmetic {
    static final List<Rule> RULES = List.of(
            expand(TfArray.SHAPE_N, ShapeArithmetic::separateShapes),
            Rule.of(
                    "reuse-shape-elements",
                    List.of(
                            TfArray.STRIDED_SLICE,
                            TfArray.SLICE,
                            TfArray.GATHER_V2,
                            TfArray.UNPACK,
                            TfArray.PACK,
                            TfArray.CONCAT_V2,
                            TfArray.SQUEEZE,
                            TfArray.RESHAPE),
                    ShapeArithmetic::reuse),
            Rule.of("read-known-dimensions", TfArray.UNPACK, ShapeArithmetic::readKnown),
            Rule.of("resolve-reshape-wildcard", TfArray.RESHAPE, ShapeArithmetic::resolveWildcard));

    private ShapeArithmetic() {}

    private static Outcome separateShapes(Match m) {
        List<Value> shapes = new ArrayList<>();
        for (Value result : m.root().results()) {
            shapes.add(m.op(TfArray.SHAPE, m.operand(result.index()))
                    .element(result.element())
                    .value());
        }
        return m.replaceWith(shapes);
    }

    /** pack(a, b)[1] is b, and pack(s[0], s[1]) is s. */
    private static Outcome reuse(Match m) {
        List<Value> earlier = new ArrayList<>();
        for (Value result : m.root().results()) {
            List<Origin> origins = Origins.of(result);
            Value same = origins == null || origins.isEmpty() ? null : holder(origins, result.shape());
            if (same == null || same == result) return m.decline("");
            earlier.add(same);
        }
        return m.replaceWith(earlier);
    }

    private static @Nullable Value holder(List<Origin> origins, Shape shape) {
        if (shape.rank() == 0) return origins.getFirst().scalar();
        Value source = origins.getFirst().source();
        for (int i = 0; i < origins.size(); i++) {
            if (origins.get(i).source() != source || origins.get(i).index() != i) return null;
        }
        return source.shape().equals(shape) ? source : null;
    }

    /** Folding replaces whole ops, so it leaves the known sizes among the results of {@code unstack(shape(x))}. */
    private static Outcome readKnown(Match m) {
        long[] ints = m.operand(0).rank() == 1 && Origins.of(m.operand(0)) != null
                ? Inference.of(m.root()).partialInts(0)
                : null;
        if (ints == null) return m.decline("");
        boolean gains = false;
        for (int i = 0; i < ints.length; i++)
            gains |= ints[i] != Inference.UNKNOWN_INT && !m.root().result(i).isUnused();
        if (!gains) return m.decline("");
        List<Input> results = new ArrayList<>(m.edit(m.root()).values());
        for (int i = 0; i < ints.length; i++) {
            if (ints[i] != Inference.UNKNOWN_INT)
                results.set(i, Tensor.ofLongs(m.result().dtype(), Shape.SCALAR, ints[i]));
        }
        return m.replaceWith(results);
    }

    /** In reshape(x, [shape(x)[0], -1]) the unknown sizes cancel, which leaves a constant for the -1. */
    private static Outcome resolveWildcard(Match m) {
        Value x = m.operand(0);
        if (x.shape().unknownDims() == 0
                || m.operand(1).rank() != 1
                || m.operand(1).constant() != null) return m.decline("");
        List<Origin> origins = Origins.of(m.operand(1));
        long[] target = Inference.of(m.root()).partialInts(1);
        if (origins == null || target == null) return m.decline("");
        Shape uncancelled = x.shape();
        long given = 1;
        int wildcard = -1;
        for (int i = 0; i < target.length; i++) {
            Origin origin = origins.get(i);
            if (target[i] == -1) wildcard = i;
            else if (target[i] > 0) given *= target[i];
            else if (origin.measures(x) && uncancelled.dim(origin.index()) == Shape.UNKNOWN)
                uncancelled = uncancelled.withDim(origin.index(), 1);
            else return m.decline("");
        }
        if (wildcard < 0 || uncancelled.size() <= 0 || uncancelled.size() % given != 0) return m.decline("");
        target[wildcard] = uncancelled.size() / given;
        List<Input> sizes = new ArrayList<>();
        for (int i = 0; i < target.length; i++) {
            sizes.add(
                    target[i] > 0
                            ? Dims.of(target[i])
                            : Dims.size(m, x, origins.get(i).index()));
        }
        return m.replaceWith(Dims.reshape(m, x, sizes));
    }
}
