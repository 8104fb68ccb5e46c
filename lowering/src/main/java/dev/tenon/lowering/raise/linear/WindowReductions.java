package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Input;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.kernels.Scan;
import dev.tenon.lowering.nn.Moves;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloReduce;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Raises reduce_window to a scan, to a pool, or else to its region applied to slices. */
final class WindowReductions {
    private WindowReductions() {}

    static Outcome raise(Match m) {
        List<Slide> slides = Slide.ofWindow(Inference.of(m.root()));
        int count = m.root().resultCount();
        List<Value> inputs = new ArrayList<>(), initial = new ArrayList<>();
        for (Value result : m.root().results()) {
            m.require(result.element() instanceof DType, "TFLite has no operator for these quantized types");
            inputs.add(Moves.cast(m, m.operand(result.index()), result.element()));
            initial.add(Moves.cast(m, m.operand(count + result.index()), result.element()));
        }
        if (m.result().shape().size() == 0 && m.result().shape().isStatic()) {
            return m.replaceWith(m.root().results().stream()
                    .map(result -> Tensor.splat(result.shape(), Tensor.scalar(result.dtype(), 0)))
                    .toList());
        }
        Combiner combiner = Combiner.of(m.root().body(0));
        if (combiner == null || combiner == Combiner.FIRST || combiner == Combiner.SECOND) {
            return m.replaceWith(byRegion(m, inputs, initial, slides));
        }
        Value y = byCombiner(m, combiner, inputs.getFirst(), slides);
        if (combiner.isIdentity(initial.getFirst())) return m.replaceWith(y);
        return m.replaceWith(m.call(HloMath.of(combiner), y, like(m, initial.getFirst(), y)));
    }

    private static Value byCombiner(Match m, Combiner combiner, Value x, List<Slide> slides) {
        DType type = x.dtype();
        boolean floats = type.isFloat() && type != DType.F64;
        Tensor identity = combiner.identity(type);
        BinaryOperator<Value> combine = (a, b) -> m.call(HloMath.of(combiner), a, b);
        int scanned = scannedAxis(slides, x.shape());
        if (scanned >= 0) {
            boolean backwards = slides.get(scanned).after() > 0;
            if (combiner != Combiner.ADD || type == DType.F64 || type.isComplex())
                return scan(m, x, scanned, backwards, identity, combine);
            DType wide = floats ? DType.F32 : type.bytes() == Long.BYTES ? DType.I64 : DType.I32;
            Draft sum = m.op(TfMath.CUMSUM, Moves.cast(m, x, wide), Tensor.scalar(DType.I32, scanned));
            return Moves.cast(m, sum.set(Scan.REVERSE, backwards).value(), type);
        }
        Tensor repeated = repeated(x);
        if (repeated != null && floats && combiner == Combiner.ADD && x.shape().isStatic()) {
            Value sums = m.call(TfMath.MUL, Slide.counts(slides, x.shape(), type), repeated);
            return m.call(
                    TfArray.BROADCAST_TO, sums, Tensor.ints(m.result().shape().dims()));
        }
        if (floats && WindowPools.takes(combiner, slides)) {
            return Moves.cast(m, WindowPools.apply(m, combiner, Moves.cast(m, x, DType.F32), slides), type);
        }
        Value y = Taps.pad(m, x, slides, identity);
        for (int axis = 0; axis < slides.size(); axis++) {
            List<Slide> one = new ArrayList<>(Collections.nCopies(slides.size(), Slide.IDLE));
            one.set(axis, slides.get(axis));
            Value padded = y;
            y = Taps.offsets(m, one).stream()
                    .map(offsets -> Taps.under(m, padded, one, offsets))
                    .reduce(combine)
                    .orElseThrow();
        }
        return y;
    }

    /** The one element of a broadcast that was too large to fold, such as the ones with which an average counts. */
    private static @Nullable Tensor repeated(Value x) {
        Operation broadcast = x.producer(TfArray.BROADCAST_TO);
        Tensor constant = (broadcast == null ? x : broadcast.operand(0)).constant();
        return constant != null && constant.isSplat() ? constant.first() : null;
    }

    /** The only axis that slides, if each window reaches from an element to one end of it; or else -1. */
    private static int scannedAxis(List<Slide> slides, Shape shape) {
        int[] sliding = IntStream.range(0, slides.size())
                .filter(axis -> !slides.get(axis).equals(Slide.IDLE))
                .toArray();
        if (sliding.length != 1 || shape.dim(sliding[0]) < 2) return -1;
        long n = shape.dim(sliding[0]);
        Slide forwards = new Slide(n, 1, n - 1, 0, 1, 1);
        return List.of(forwards, forwards.padded(0, n - 1)).contains(slides.get(sliding[0])) ? sliding[0] : -1;
    }

    /** Each step doubles the number of elements that have been combined. */
    private static Value scan(
            Match m, Value x, int axis, boolean backwards, Input identity, BinaryOperator<Value> combine) {
        for (long shift = 1; shift < x.shape().dim(axis); shift *= 2) {
            List<Slide> moved = new ArrayList<>(Collections.nCopies(x.rank(), Slide.IDLE));
            moved.set(axis, backwards ? Slide.IDLE.padded(-shift, shift) : Slide.IDLE.padded(shift, -shift));
            Value other = Taps.pad(m, x, moved, identity);
            x = backwards ? combine.apply(x, other) : combine.apply(other, x);
        }
        return x;
    }

    /** The specification takes the initial values for identities, which any window may hold many times. */
    private static List<Value> byRegion(Match m, List<Value> inputs, List<Value> initial, List<Slide> slides) {
        int scanned = scannedAxis(slides, m.operand(0).shape());
        if (scanned >= 0 && inputs.size() == 1) {
            BinaryOperator<Value> combine =
                    (a, b) -> region(m, 0, List.of(a, b)).getFirst();
            return List.of(
                    scan(m, inputs.getFirst(), scanned, slides.get(scanned).after() > 0, initial.getFirst(), combine));
        }
        List<Value> padded = new ArrayList<>();
        for (Value input : inputs) padded.add(Taps.pad(m, input, slides, initial.get(padded.size())));
        List<Value> results = List.of();
        for (long[] offsets : Taps.offsets(m, slides)) {
            List<Value> read =
                    padded.stream().map(x -> Taps.under(m, x, slides, offsets)).toList();
            if (results.isEmpty())
                results = initial.stream()
                        .map(value -> like(m, value, read.getFirst()))
                        .toList();
            results =
                    region(m, 0, Stream.concat(results.stream(), read.stream()).toList());
        }
        return results;
    }

    /** The gradient of a pool: finds the tap that each window chooses, and sends the source back through that one. */
    static Outcome selectAndScatter(Match m) {
        List<Slide> slides = Slide.ofWindow(Inference.of(m.root()));
        Value x = m.operand(0), source = Moves.cast(m, m.operand(1), m.result().element());
        m.require(x.shape().isStatic() && source.shape().size() > 0, "the shapes must be known, and not empty");
        Combiner combiner = Combiner.of(m.root().body(1));
        m.require(
                combiner != null && combiner != Combiner.FIRST && combiner != Combiner.SECOND,
                "it must scatter by a sum, or a function as simple");
        Combiner scatter = Objects.requireNonNull(combiner);
        List<long[]> taps = Taps.offsets(m, slides);
        Value choices = choices(m, x, slides, taps);
        Tensor identity = scatter.identity(source.dtype());
        Value y = like(m, Moves.cast(m, m.operand(2), source.element()), x);
        for (int tap = 0; tap < taps.size(); tap++) {
            List<Slide> back = new ArrayList<>();
            for (int axis = 0; axis < slides.size(); axis++) {
                Slide slide = slides.get(axis);
                long first = taps.get(tap)[axis] - slide.before(),
                        span = (source.shape().dim(axis) - 1) * slide.stride() + 1;
                back.add(new Slide(1, 1, first, x.shape().dim(axis) - first - span, slide.stride(), 1));
            }
            Value chosen = m.call(TfMath.EQUAL, choices, Tensor.scalar(DType.I32, tap));
            y = m.call(
                    HloMath.of(scatter),
                    y,
                    Taps.pad(m, m.call(TfMath.SELECT_V2, chosen, source, identity), back, identity));
        }
        return m.replaceWith(y);
    }

    /** The tap that each window chooses, or -1 if it holds only padding. */
    private static Value choices(Match m, Value x, List<Slide> slides, List<long[]> taps) {
        Value padded = Taps.pad(m, x, slides, Tensor.scalar(x.dtype(), 0));
        Tensor none = Tensor.scalar(DType.I32, -1), zero = Tensor.scalar(DType.I32, 0);
        Value inside = Taps.pad(m, like(m, m.constant(zero), x), slides, none);
        Value best = Taps.under(m, padded, slides, taps.getFirst());
        Value choices = Taps.under(m, inside, slides, taps.getFirst());
        for (int tap = 1; tap < taps.size(); tap++) {
            Value rival = Taps.under(m, padded, slides, taps.get(tap));
            Value wins = m.call(
                    TfMath.LOGICAL_AND,
                    region(m, 0, List.of(best, rival)).getFirst(),
                    m.call(TfMath.NOT_EQUAL, choices, none));
            Value stands = m.call(
                    TfMath.LOGICAL_OR, wins, m.call(TfMath.EQUAL, Taps.under(m, inside, slides, taps.get(tap)), none));
            best = m.call(TfMath.SELECT_V2, stands, best, rival);
            choices = m.call(TfMath.SELECT_V2, stands, choices, Tensor.scalar(DType.I32, tap));
        }
        return choices;
    }

    /** A region of the root, applied to each element of its arguments. */
    private static List<Value> region(Match m, int index, List<Value> arguments) {
        Block body = m.root().body(index);
        List<Type> scalars = Operation.typesOf(body.arguments());
        List<Value> results = new ArrayList<>();
        for (Value given : body.terminator().operands()) {
            int own = results.size();
            results.add(m.op(HloReduce.MAP, arguments)
                    .set(
                            HloAttrs.DIMENSIONS,
                            IntStream.range(0, arguments.getFirst().rank())
                                    .boxed()
                                    .toList())
                    .type(arguments.getFirst().tensorType().with(given.element()))
                    .region(m.block(
                            scalars,
                            HloControl.RETURN,
                            inner -> List.of(m.inline(body, inner).get(own))))
                    .value());
        }
        return results;
    }

    private static Value like(Match m, Value scalar, Value model) {
        return m.call(
                TfArray.BROADCAST_TO,
                scalar,
                m.op(TfArray.SHAPE, model).element(DType.I32).value());
    }
}
