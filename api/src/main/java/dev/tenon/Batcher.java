package dev.tenon;

import dev.tenon.ir.DType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.support.Texts;
import dev.tenon.quantize.calibrate.Sample;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts arrays of samples into the calls of one signature. A fixed batch is filled across arrays. */
final class Batcher {
    private final String signature;
    private final List<TensorInfo> inputs;

    /** The size that every input's first axis is fixed at, or else 1. */
    private final int batch;

    /** The samples that wait for their batch to fill, each with a row for every input. */
    private final List<List<Tensor>> waiting = new ArrayList<>();

    private boolean hasFilledBatch;

    /** What some arrays are. */
    enum Kind {
        /** Samples along the first axis. */
        STACKS,
        /** One call if the signature takes them as they are, and else stacks. */
        CALL,
        /** A stack of one, which is known to be finite and may not be decoded yet. */
        IMAGE
    }

    /** An array holds {@code count} pieces of this shape. */
    private record Cut(Shape piece, long count) {}

    Batcher(String signature, List<TensorInfo> inputs) {
        this.signature = signature;
        this.inputs = inputs;
        List<Long> sizes = inputs.stream()
                .map(input -> rowsOf(input.type().shape()))
                .distinct()
                .toList();
        batch = sizes.size() == 1 ? Math.toIntExact(sizes.getFirst()) : 1;
    }

    private static long rowsOf(Shape declared) {
        return declared.rank() < 1 ? 1 : Math.max(1, declared.dim(0));
    }

    List<TensorInfo> inputs() {
        return inputs;
    }

    /** Whether the arrays' names and shapes are right. Nothing is read. */
    boolean fits(Map<String, SampleArray> named, Kind kind) {
        try {
            calls(named, "", kind);
            return true;
        } catch (TenonException _) {
            return false;
        }
    }

    /** The calls that these arrays complete. Messages call the arrays {@code subject}. */
    Cursor<Sample> calls(Map<String, SampleArray> named, String subject, Kind kind) {
        List<SampleArray> arrays = order(named, subject);
        boolean whole = kind == Kind.CALL
                && areTaken(arrays.stream().map(array -> array.type().shape()).toList());
        boolean inRows = !whole
                && batch > 1
                && IntStream.range(0, inputs.size())
                        .allMatch(i -> arrays.get(i).type().shape().rank()
                                <= inputs.get(i).type().shape().rank());
        List<Cut> cuts = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            TensorType given = arrays.get(i).type();
            cuts.add(whole ? new Cut(given.shape(), 1) : cut(inputs.get(i), given, inRows, subject));
        }
        long count = countOf(cuts, subject);
        return new Cursor<>() {
            private long done;

            @Override
            public @Nullable Sample next() {
                while (done < count) {
                    String sample = count == 1 ? subject : "sample " + done + " of " + subject;
                    List<Tensor> pieces = new ArrayList<>();
                    for (int i = 0; i < inputs.size(); i++) {
                        Tensor piece = arrays.get(i).next(cuts.get(i).piece);
                        pieces.add(kind == Kind.IMAGE ? piece : fit(inputs.get(i), piece, sample));
                    }
                    done++;
                    if (count > 1) Progress.at("sample", done, count);
                    if (!inRows) return new Sample(signature, pieces);
                    hold(pieces, sample);
                    if (waiting.size() == batch) return flush();
                }
                return null;
            }
        };
    }

    private void hold(List<Tensor> rows, String sample) {
        for (int i = 0; i < rows.size() && !waiting.isEmpty(); i++) {
            if (rows.get(i).shape().equals(waiting.getFirst().get(i).shape())) continue;
            String why = "the model takes " + batch + " at a time, and the one before has another shape";
            throw invalid(sample + " does not fit into its batch", why, "give samples of one shape");
        }
        waiting.add(rows);
    }

    /** The samples that wait, repeated until they fill a batch. Null if there are none. */
    @Nullable
    Sample flush() {
        if (waiting.isEmpty()) return null;
        // The first axis may be no batch at all, and then too few rows are a wrong shape.
        hasFilledBatch |= waiting.size() == batch;
        if (!hasFilledBatch) {
            String why = "expected " + Texts.join(inputs) + ", and there is only " + waiting.size()
                    + " along the first axis";
            throw invalid("the calibration data does not fill one call", why, "give at least " + batch + " samples");
        }
        List<Tensor> tensors = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
            List<Tensor> rows = new ArrayList<>();
            for (int row = 0; row < batch; row++)
                rows.add(waiting.get(row % waiting.size()).get(i));
            tensors.add(join(rows));
        }
        waiting.clear();
        return new Sample(signature, tensors);
    }

    private static Tensor join(List<Tensor> rows) {
        Tensor first = rows.getFirst();
        TensorType type = first.type().with(first.shape().withDim(0, rows.size()));
        if (first.dtype() == DType.STRING)
            return Tensor.ofStrings(
                    type, rows.stream().flatMap(row -> row.strings().stream()).toList());
        MemorySegment data = MemorySegment.ofArray(new byte[Math.toIntExact(first.byteSize() * rows.size())]);
        for (int i = 0; i < rows.size(); i++)
            data.asSlice(i * first.byteSize()).copyFrom(rows.get(i).data());
        return Tensor.of(type, data);
    }

    private boolean areTaken(List<Shape> shapes) {
        return IntStream.range(0, inputs.size())
                .allMatch(i -> inputs.get(i).type().shape().isCompatibleWith(shapes.get(i)));
    }

    private List<SampleArray> order(Map<String, SampleArray> arrays, String subject) {
        try {
            return Feeds.order(inputs, arrays);
        } catch (TenonException _) {
            throw invalid(
                    subject + " does not have one array for each input",
                    "expected " + Texts.join(inputs) + "; got "
                            + (arrays.isEmpty() ? "none" : Texts.quoteSome(arrays.keySet())),
                    "give each input's samples under its name, and nothing else");
        }
    }

    /** The first axis is one more than the input has, or the input's own batch axis, or missing from one sample. */
    private static Cut cut(TensorInfo input, TensorType type, boolean inRows, String subject) {
        Shape declared = input.type().shape(), given = type.shape();
        int extra = declared.isRanked() ? given.rank() - declared.rank() : 0;
        long rows = inRows ? 1 : rowsOf(declared);
        Shape piece = inRows ? declared.withDim(0, 1) : declared;
        Cut cut = null;
        if (extra == 1) cut = new Cut(given.remove(0), given.dim(0));
        else if (extra == -1) cut = new Cut(given.insert(0, 1), 1);
        else if (extra == 0 && given.rank() == 0) cut = new Cut(given, 1);
        else if (extra == 0 && given.dim(0) % rows == 0) cut = new Cut(given.withDim(0, rows), given.dim(0) / rows);
        if (cut != null && piece.isCompatibleWith(cut.piece)) return cut;
        Shape one = declared.rank() > 0 && rows == 1 ? declared.remove(0) : declared;
        String expected = one.rank() == 0 ? "N" : "Nx" + one.spelling();
        throw invalid(
                subject + " has the wrong shape for input " + Texts.quote(input.name()),
                "expected " + expected + " for N samples, got " + TensorInfo.spell(type),
                "stack the samples along the first axis");
    }

    private long countOf(List<Cut> cuts, String subject) {
        long count = cuts.getFirst().count;
        if (cuts.stream().anyMatch(cut -> cut.count != count)) {
            List<String> counts = IntStream.range(0, cuts.size())
                    .mapToObj(i -> cuts.get(i).count + " for "
                            + Texts.quote(inputs.get(i).name()))
                    .toList();
            String what = subject + " has more samples for one input than for another";
            throw invalid(
                    what,
                    "it has " + Texts.join(counts),
                    "give each input the same number; to make one call of the arrays, put a new axis of size 1 before each one's own");
        }
        if (count == 0 || cuts.stream().allMatch(cut -> cut.piece.size() == 0))
            throw invalid(subject + " has no samples", "its arrays are empty", "give a hundred or so typical inputs");
        return count;
    }

    private static Tensor fit(TensorInfo input, Tensor given, String sample) {
        Tensor fitted;
        try {
            fitted = Feeds.fit(new TensorInfo(input.name(), input.type().with(given.shape())), given);
        } catch (TenonException _) {
            throw invalid(
                    sample + " has the wrong type for input " + Texts.quote(input.name()),
                    "expected " + input.elementType() + ", got " + TensorInfo.spell(given.dtype()),
                    "prepare the samples as the app will, and give them as " + input.elementType());
        }
        if (!fitted.dtype().isFloat()) return fitted;
        for (float x : fitted.floats()) {
            if (Float.isFinite(x)) continue;
            String why = "input " + Texts.quote(input.name()) + " is given " + x + ", which no integer can stand for";
            throw invalid(sample + " is not finite", why, "leave the sample out, or mend what prepared it");
        }
        return fitted;
    }

    private static TenonException invalid(String what, String why, String fix) {
        return new TenonException("invalid-input", what, why, fix);
    }
}
