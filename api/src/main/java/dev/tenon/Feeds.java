package dev.tenon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Func;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.support.Texts;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Turns a user's arrays into the arguments of a signature, or makes some up. */
final class Feeds {
    private Feeds() {}

    /** A function's inputs, which must be tensors. */
    static List<TensorInfo> inputsOf(Func function) {
        return infos(Signature.of(function).inputs(), function.type().inputs());
    }

    static List<TensorInfo> outputsOf(Func function) {
        return infos(Signature.of(function).outputs(), function.type().results());
    }

    private static List<TensorInfo> infos(List<String> names, List<? extends Type> types) {
        List<TensorInfo> infos = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) infos.add(new TensorInfo(names.get(i), (TensorType) types.get(i)));
        return List.copyOf(infos);
    }

    /** One tensor for each input, of its element type. Arrays go by name, or by position if no name matches. */
    static List<Tensor> match(List<TensorInfo> inputs, Map<String, NdArray> arrays) {
        List<NdArray> ordered = order(inputs, arrays);
        List<Tensor> tensors = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++)
            tensors.add(fit(inputs.get(i), ordered.get(i).tensor()));
        return tensors;
    }

    /** The array for each input. */
    static <A> List<A> order(List<TensorInfo> inputs, Map<String, A> arrays) {
        List<String> names = inputs.stream().map(TensorInfo::name).toList();
        boolean byName = names.stream().anyMatch(arrays::containsKey);
        if (byName) {
            for (String name : arrays.keySet()) if (!names.contains(name)) throw unknown(name, inputs);
            for (String name : names) {
                if (!arrays.containsKey(name)) throw missing(name, inputs);
            }
        } else if (arrays.size() != inputs.size()) {
            String given = arrays.isEmpty() ? "none" : arrays.size() + " (" + Texts.quoteSome(arrays.keySet()) + ")";
            throw invalid("the model takes " + Texts.count(inputs.size(), "array") + " but got " + given, inputs);
        }
        if (!byName) return List.copyOf(arrays.values());
        return names.stream()
                .map(name -> Objects.requireNonNull(arrays.get(name)))
                .toList();
    }

    static TenonException missing(String name, List<TensorInfo> inputs) {
        return invalid("there is no array for input " + Texts.quote(name), inputs);
    }

    static TenonException unknown(String name, List<TensorInfo> inputs) {
        return invalid("the model has no input " + Texts.quote(name), inputs);
    }

    private static TenonException invalid(String what, List<TensorInfo> inputs) {
        String why = inputs.isEmpty() ? "it takes no inputs" : "expected " + Texts.join(inputs);
        return new TenonException(
                "invalid-input",
                what,
                why,
                "give one array for each input, under the input's name, as with --inputs in.npz");
    }

    static Tensor fit(TensorInfo input, Tensor given) {
        DType wanted = dtypeOf(input);
        if (!input.type().shape().isCompatibleWith(given.shape())) {
            throw mismatch(input, "shape", given.type(), "give an array of the expected shape");
        }
        Tensor converted = given.dtype() == wanted ? given : convert(given, wanted);
        if (converted == null) {
            String fix = "convert the array to " + TensorInfo.spell(wanted) + ", in which its values must fit";
            if (input.scale().isPresent()) {
                fix += "; the input is quantized, so a real x is stored as round(x / "
                        + (float) input.scale().getAsDouble() + ") + " + input.zeroPoint();
            }
            throw mismatch(input, "type", given.type(), fix);
        }
        return converted.reinterpret(input.type().with(given.shape()));
    }

    static TenonException mismatch(TensorInfo input, String aspect, TensorType given, String fix) {
        return new TenonException(
                "invalid-input",
                "input " + Texts.quote(input.name()) + " has the wrong " + aspect,
                "expected " + TensorInfo.spell(input.type()) + ", got " + TensorInfo.spell(given),
                fix);
    }

    /** Floats may round, and integers must keep their values. Null for anything else, which is likely a mistake. */
    private static @Nullable Tensor convert(Tensor given, DType to) {
        DType from = given.dtype();
        if (from.isFloat() && to.isFloat()) return Tensor.ofDoubles(to, given.shape(), given.doubles());
        if (from.isComplex() && to.isComplex()) {
            Tensor parts = Tensor.of(TensorType.of(partOf(from), 2 * given.size()), given.data());
            MemorySegment data =
                    Tensor.ofDoubles(partOf(to), parts.shape(), parts.doubles()).data();
            return Tensor.of(new TensorType(to, given.shape()), data);
        }
        if (!from.isInteger() || !to.isInteger()) return null;
        long[] values = given.longs();
        if (from.isUnsigned() != to.isUnsigned() && Arrays.stream(values).anyMatch(value -> value < 0)) return null;
        Tensor converted = Tensor.ofLongs(to, given.shape(), values);
        return Arrays.equals(converted.longs(), values) ? converted : null;
    }

    private static DType partOf(DType complex) {
        return complex == DType.C64 ? DType.F32 : DType.F64;
    }

    private static DType dtypeOf(TensorInfo input) {
        ElementType element = input.type().element();
        if (element instanceof DType || element instanceof QuantizedType)
            return input.type().dtype();
        String what = "input " + Texts.quote(input.name()) + " cannot be given as an array";
        throw new TenonException("unsupported-type", what, "its type is " + input.elementType(), "choose other inputs");
    }

    /** See {@link SignatureInfo#randomInputs}. */
    static SequencedMap<String, NdArray> seeded(List<TensorInfo> inputs, long seed) {
        Random random = new Random(seed);
        SequencedMap<String, NdArray> arrays = new LinkedHashMap<>();
        for (TensorInfo input : inputs)
            arrays.put(input.name(), NdArray.of(draw(dtypeOf(input), shapeOf(input), random)));
        return arrays;
    }

    private static Shape shapeOf(TensorInfo input) {
        String what = "cannot make up an array for input " + Texts.quote(input.name());
        Shape declared = input.type().shape();
        if (!declared.isRanked())
            throw new TenonException("invalid-input", what, "its rank is unknown", "give the inputs");
        long[] dims =
                Arrays.stream(declared.dims()).map(dim -> dim < 0 ? 1 : dim).toArray();
        double size = 1;
        for (long dim : dims) size *= (double) Math.max(dim, 1);
        if (size > 1 << 26) throw new TenonException("too-large", what, "it has over 2^26 elements", "give the inputs");
        return Shape.of(dims);
    }

    private static Tensor draw(DType dtype, Shape shape, Random random) {
        long size = shape.size();
        if (dtype == DType.STRING) {
            List<byte[]> digits = random.ints(size, 0, 10)
                    .mapToObj(i -> Integer.toString(i).getBytes(UTF_8))
                    .toList();
            return Tensor.ofStrings(new TensorType(dtype, shape), digits);
        }
        if (dtype.isFloat() || dtype.isComplex())
            return Tensor.ofDoubles(dtype, shape, random.doubles(size, -1, 1).toArray());
        int bound = dtype == DType.I8 || dtype == DType.U8 ? 256 : 2;
        return Tensor.ofLongs(dtype, shape, random.longs(size, 0, bound).toArray());
    }
}
