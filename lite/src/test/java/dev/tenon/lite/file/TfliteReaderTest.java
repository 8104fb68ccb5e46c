package dev.tenon.lite.file;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.lite.file.HandMadeFile.ints;
import static dev.tenon.testkit.Tensors.assertClose;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Func;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.convention.Signature;
import dev.tenon.ir.pass.Interpreter;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.lite.ops.TflNn;
import dev.tenon.lite.ops.TflQuantization;
import dev.tenon.testkit.Damage;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.Tensors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TfliteReaderTest {
    private static final int[] NONE = {};

    private static TfliteFile tables(byte[] file) {
        return TfliteFile.of("the model", MemorySegment.ofArray(file));
    }

    private static byte[] rewritten(byte[] file) {
        TfliteReader reader = TfliteReader.of(tables(file));
        return TfliteWriter.of(reader.module(), reader).toByteArray();
    }

    private static Func main(byte[] file) {
        return TfliteReader.read(MemorySegment.ofArray(file)).entryPoints().getFirst();
    }

    private static List<Tensor> run(byte[] file, Tensor... inputs) {
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            return interpreter.run(List.of(inputs));
        }
    }

    private static void assertCorrupt(HandMadeFile file, String why) {
        byte[] bytes = file.bytes();
        assertThatThrownBy(() -> main(bytes))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining("corrupt-file")
                .hasMessageContaining(why);
    }

    private static HandMadeFile negation(long... statedResult) {
        HandMadeFile file = new HandMadeFile();
        int[] x = {file.tensor("x", F32, 2, 3)};
        int[] y = {file.tensor("y", F32, statedResult)};
        return file.op(TflMath.NEG, x, y).graph(x, y);
    }

    /** A 2x4 matrix in blocks of 1x2, of which two are stored. */
    private static byte[] sparse() {
        Sparsity.Indices none = new Sparsity.Indices(0, MemorySegment.NULL);
        Sparsity.Indices rows = new Sparsity.Indices(3, MemorySegment.ofArray(new byte[] {0, 1, 2}));
        Sparsity.Indices columns = new Sparsity.Indices(2, MemorySegment.ofArray(new short[] {1, 0}));
        Sparsity.Level dense = new Sparsity.Level(false, 2, none, none);
        Sparsity layout =
                new Sparsity(ints(0, 1, 2), ints(1), List.of(dense, new Sparsity.Level(true, 0, rows, columns), dense));
        HandMadeFile file = new HandMadeFile();
        int w = file.tensor(
                new FileTensor(
                        "w", 0, F32, ints(2, 4), NONE, true, false, Quantization.NONE, layout, MemorySegment.NULL),
                MemorySegment.ofArray(new float[] {1, 2, 3, 4}).toArray(ValueLayout.JAVA_BYTE));
        int[] y = {file.tensor("y", F32, 2, 4)};
        return file.op(TflQuantization.DENSIFY, ints(w), y).graph(NONE, y).bytes();
    }

    private static byte[] fourBits() {
        Quantization half = new Quantization(new float[0], new float[0], new float[] {0.5f}, new long[1], 0);
        HandMadeFile file = new HandMadeFile();
        int w = file.tensor(
                new FileTensor(
                        "w", TensorTypes.INT4, DType.I8, ints(3), NONE, true, false, half, null, MemorySegment.NULL),
                new byte[] {(byte) 0x87, 0x0f});
        int[] y = {file.tensor("y", F32, 3)};
        return file.op(TflQuantization.DEQUANTIZE, ints(w), y).graph(NONE, y).bytes();
    }

    private static byte[] unknown(int code, int version) {
        HandMadeFile file = new HandMadeFile();
        int[] x = {file.tensor("x", F32, 2)};
        int[] y = {file.tensor("y", F32, 2)};
        return file.op(new FileOperator.Code(code, version, ""), x, y, TflNn.SOFTMAX.optionsId(), out -> {
                    int[] children = {0, Vectors.longs(out, new long[] {7, 1L << 40}), out.createString("mode")};
                    out.startTable(4);
                    out.addLong(3, -5, 0);
                    out.addFloat(0, 2, 0);
                    return Vectors.endTable(out, children);
                })
                .graph(x, y)
                .bytes();
    }

    /** Each subgraph but the last runs the {@code next} in both branches. */
    private static HandMadeFile branches(int depth, IntUnaryOperator next) {
        HandMadeFile file = new HandMadeFile();
        for (int i = 0; i < depth; i++) {
            int x = file.tensor("x", DType.BOOL);
            int y = file.tensor("y", DType.BOOL);
            file.op(TflControl.IF, ints(x, x), ints(y), next.applyAsInt(i), next.applyAsInt(i))
                    .graph(ints(x), ints(y));
        }
        int[] x = {file.tensor("x", DType.BOOL)};
        int[] y = {file.tensor("y", DType.BOOL)};
        return file.op(TflMath.LOGICAL_NOT, x, y).graph(x, y);
    }

    private static byte[] labelled() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(negation(2, 3).metadata("TFLITE_METADATA", "about").bytes());
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (String name : List.of("labels.txt", "vocabulary.txt")) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write(("the " + name).getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void staleShapesAreInferredAnew() {
        Func function = main(negation(1).bytes());
        assertThat(function.results().getFirst().shape()).isEqualTo(Shape.of(2, 3));
        assertThat(Signature.of(function)).isEqualTo(new Signature("serving_default", List.of("x"), List.of("y")));
    }

    @Test
    void aReshapeMayHaveItsShapeAmongItsOptions() {
        HandMadeFile file = new HandMadeFile();
        int[] x = {file.tensor("x", F32, 2, 3)};
        int[] y = {file.tensor("y", F32)};
        FileOperator.Code reshape = new FileOperator.Code(TflArray.RESHAPE.code(), 1, "");
        byte[] bytes = file.op(
                        reshape,
                        x,
                        y,
                        TflArray.RESHAPE.optionsId(),
                        out -> Vectors.table(out, Vectors.ints(out, ints(-1, 2))))
                .graph(x, y)
                .bytes();
        Tensor input = Tensors.random(1, F32, 2, 3);
        assertClose(run(bytes, input), Interpreter.run(main(bytes), List.of(input)));
        assertClose(run(bytes, input), run(rewritten(bytes), input));
    }

    @Test
    void sparseWeightsAreReadDenseAndWrittenSparse() {
        Tensor dense =
                Objects.requireNonNull(main(sparse()).body().first()).result().constant();
        assertThat(dense.floats()).containsExactly(0, 0, 1, 2, 3, 4, 0, 0);
        assertClose(List.of(dense), run(rewritten(sparse())));
        assertThat(tables(rewritten(sparse())).weightBytes()).isEqualTo(4 * Float.BYTES);
    }

    @Test
    void aSparseConstantTakesOnlyTheBytesThatAreStored() {
        TfliteReader reader = TfliteReader.of(tables(sparse()));
        Operation weights = reader.module().entryPoints().getFirst().body().first();
        Tensor dense = Objects.requireNonNull(weights).result().constant();
        assertThat(reader.storedBytesOf(dense).byteSize()).isEqualTo(4 * Float.BYTES);
    }

    @Test
    void fourBitWeightsAreReadWideAndWrittenNarrow() {
        byte[] file = rewritten(fourBits());
        assertThat(Objects.requireNonNull(main(file).body().first())
                        .result()
                        .constant()
                        .longs())
                .containsExactly(7, -8, -1);
        assertThat(run(file).getFirst().floats()).containsExactly(3.5f, -4, -0.5f);
        assertThat(tables(file).weightBytes()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"900, 1", "25, 1", "25, 40"})
    void unknownOperatorsOptionsAndVersionsPassThrough(int code, int version) {
        assertThat(main(unknown(code, version)).results().getFirst().producer(Tfl.UNKNOWN))
                .isNotNull();
        TfliteReader reader = TfliteReader.of(tables(unknown(code, version)));
        assertThat(reader.obstacle()).isNull();
        FileOperator operator =
                tables(rewritten(unknown(code, version))).operators.getFirst();
        assertThat(operator.code()).isEqualTo(new FileOperator.Code(code, version, ""));
        Table options = Objects.requireNonNull(operator.options());
        assertThat(options.f32(0)).isEqualTo(2);
        assertThat(options.longs(1)).containsExactly(7, 1L << 40);
        assertThat(options.string(2)).isEqualTo("mode");
        assertThat(options.i64(3)).isEqualTo(-5);
    }

    @Test
    void aVersionIsNeverLowered() {
        HandMadeFile file = new HandMadeFile();
        int[] x = {file.tensor("x", F32, 2)};
        int[] y = {file.tensor("y", F32, 2)};
        FileOperator.Code code = new FileOperator.Code(TflMath.TANH.code(), 2, "");
        byte[] bytes = file.op(code, x, y, 0, _ -> 0).graph(x, y).bytes();
        assertThat(tables(rewritten(bytes)).operators.getFirst().code()).isEqualTo(code);
    }

    @Test
    void metadataAndAttachedFilesSurvive(@TempDir Path folder) throws IOException {
        // The first archive counts from its own start, the second from the file's.
        byte[] file = rewritten(rewritten(labelled()));
        TfliteFile tables = tables(file);
        assertThat(tables.description).isEqualTo("By hand.");
        assertThat(tables.signatures).isEmpty();
        assertThat(tables.metadata).extracting(TfliteFile.Metadata::name).containsExactly("TFLITE_METADATA");
        assertThat(tables.metadata.getFirst().content().toArray(ValueLayout.JAVA_BYTE))
                .asString(UTF_8)
                .isEqualTo("about");
        try (ZipFile zip =
                new ZipFile(Files.write(folder.resolve("model.tflite"), file).toFile())) {
            for (String name : List.of("labels.txt", "vocabulary.txt")) {
                assertThat(zip.getInputStream(zip.getEntry(name))).hasContent("the " + name);
            }
        }
        int directory = MemorySegment.ofArray(file).get(Table.INT, file.length - 6);
        assertThat(new String(file, directory, 4, UTF_8)).isEqualTo("PK\1\2");
    }

    @Test
    void aFileThatCannotBeRenumberedIsCopied() {
        byte[] planned =
                negation(2, 3).metadata("OfflineMemoryAllocation", "plan").bytes();
        assertThat(rewritten(planned)).isEqualTo(planned);
        byte[] spare = negation(2, 3).graph(NONE, NONE).bytes();
        assertThat(rewritten(spare)).isEqualTo(spare);
    }

    @Test
    void aSubgraphMayBeUsedTwice() {
        byte[] file = rewritten(branches(3, i -> i + 1).bytes());
        assertThat(run(file, Tensor.scalar(DType.BOOL, 1)).getFirst().asLong()).isZero();
    }

    @Test
    void subgraphsThatNeverEndAreRefused() {
        assertCorrupt(branches(3, i -> (i + 1) % 3), "calls itself");
        assertCorrupt(branches(60, i -> i + 1), "too many times");
        assertCorrupt(branches(500, i -> i + 1), "nested over");
        assertCorrupt(branches(1, _ -> 9), "subgraph 9");
    }

    @Test
    void badIndicesAndSizesAreRefused() {
        assertCorrupt(new HandMadeFile(), "no subgraph");
        assertCorrupt(new HandMadeFile().graph(ints(4), NONE), "tensor 4");
        HandMadeFile cycle = new HandMadeFile();
        int[] x = {cycle.tensor("x", F32, 2)};
        assertCorrupt(cycle.op(TflMath.NEG, x, x).graph(NONE, x), "read before");
        HandMadeFile huge = new HandMadeFile();
        int w = huge.tensor(FileTensor.of("w", TensorType.of(F32, 1 << 30, 8), false), new byte[4]);
        assertCorrupt(huge.graph(NONE, ints(w)), "has 4 bytes");
    }

    /** Subtracts its input from the input's square. */
    private static byte[] composite() {
        HandMadeFile file = new HandMadeFile();
        int x = file.tensor("x", F32, 2), square = file.tensor("square", F32, 2), y = file.tensor("y", F32, 2);
        file.op(TflMath.SQUARE, ints(x), ints(square))
                .composite(1, ints(x, square), ints(y))
                .graph(ints(x), ints(y));
        int a = file.tensor("a", F32, 2), b = file.tensor("b", F32, 2), c = file.tensor("c", F32, 2);
        return file.op(TflMath.SUB, ints(b, a), ints(c))
                .graph(ints(a, b), ints(c))
                .bytes();
    }

    @Test
    void aCompositeIsReadAsWhatItStandsForButKeptInTheFile() {
        List<Tensor> inputs = List.of(Tensor.ofFloats(Shape.of(2), 3, -2));
        try (LiteRt interpreter = LiteRt.load(composite(), LiteRt.Kernels.BUILTIN)) {
            Tensors.assertClose(interpreter.run(inputs), Interpreter.run(main(composite()), inputs));
        }
        assertThat(rewritten(composite())).isEqualTo(composite());
    }

    static List<byte[]> files() throws IOException {
        return List.of(
                sparse(), fourBits(), unknown(900, 1), branches(2, i -> i + 1).bytes(), labelled(), composite());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("files")
    void aDamagedFileIsReadOrRefused(byte[] file) {
        Random random = new Random(file.length);
        int refused = 0;
        int rounds = 600;
        for (int round = 0; round < rounds; round++) {
            byte[] damaged = Damage.to(file, random);
            try {
                for (Operation op : main(damaged).body().walk()) {
                    Tensor constant = op.is(Tfl.CONST) ? op.get(OpDef.VALUE) : null;
                    if (constant != null && constant.dtype() != DType.STRING)
                        assertThat(constant.data().byteSize()).isEqualTo(constant.byteSize());
                }
                assertThat(rewritten(damaged)).isNotEmpty();
            } catch (Diagnostic e) {
                assertThat(e.code()).isEqualTo("corrupt-file");
                refused++;
            }
        }
        assertThat(refused).isStrictlyBetween(0, rounds);
    }
}
