package dev.tenon.stablehlo.bytecode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.stablehlo.HloFiles;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.text.HloText;
import dev.tenon.testkit.Damage;
import dev.tenon.testkit.RealXla;
import dev.tenon.testkit.SameIr;
import dev.tenon.testkit.Tensors;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytecode among the resources is TensorFlow's: see {@code src/test/python/bytecode.py}. */
class ArtifactsTest {
    private static final List<Tensor> INPUTS =
            List.of(Tensors.random(1, DType.F32, 2, 4), Tensor.ints(1, 0).reshape(2, 1));
    private static final List<DType> RESULTS = List.of(DType.F32, DType.F32, DType.I32, DType.F32);

    private static byte[] resource(String name) {
        try (InputStream in = Objects.requireNonNull(ArtifactsTest.class.getResourceAsStream(name))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IrModule text(String name) {
        return Modules.canonical(HloText.read(MemorySegment.ofArray(resource(name + ".mlir")), name));
    }

    private static IrModule read(byte[] bytes) {
        IrModule module = Artifacts.parse(MemorySegment.ofArray(bytes), "model.mlirbc");
        HloFiles.verify(module);
        return Modules.canonical(module);
    }

    private static byte[] write(IrModule module, String version) {
        return Artifacts.portable(module, Version.parse(version)).toByteArray();
    }

    private static IrModule unary(String op) {
        return HloText.parse("func.func @main(%x: tensor<2xf32>) { %y = " + op + " return }", "op.mlir");
    }

    private static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    @ParameterizedTest
    @CsvSource({
        "program,0.9.0",
        "program,0.10.0",
        "program,0.12.0",
        "program,0.14.0",
        "program,1.9.0",
        "program,ordinary",
        "types,1.9.0",
        "types,ordinary"
    })
    void readsWhatTensorFlowWrites(String name, String version) {
        byte[] bytes = resource(name + "." + version + ".mlirbc");
        SameIr.assertEqual(text(name), read(bytes));
        assertThat(Artifacts.versionOf(MemorySegment.ofArray(bytes))).isEqualTo(Version.find(version));
    }

    @Test
    void keepsOneNameAndOneLineOfEachLocation() {
        assertThat(read(resource("program.1.9.0.mlirbc")).walk())
                .extracting(Operation::location)
                .contains(
                        new Location("head/exp", "model.py", 7, 3),
                        new Location("sum", "layers.py", 20, 1),
                        new Location("b", "model.py", 11, 1));
    }

    @Test
    void readsResourcesAndChlo() {
        List<Operation> ops = Modules.parse(resource("unversioned.mlirbc"))
                .functions()
                .getFirst()
                .body()
                .ops();
        assertThat(ops.getFirst().get(OpDef.VALUE).floats()).containsExactly(1, 2, 3, 4);
        assertThat(ops.get(2).attributes().toString()).contains("LT");
        assertThat(ops.get(3).get(HloAttrs.K)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.9.0", "0.10.0", "0.12.0", "0.14.0", "0.15.0", "1.4.0", "1.6.0", "ordinary"})
    void xlaRunsWhatIsWritten(String version) {
        IrModule module = text("program");
        byte[] bytes = version.equals("ordinary") ? Artifacts.ordinary(module).toByteArray() : write(module, version);
        assertThat(RealXla.run(bytes, INPUTS, RESULTS))
                .isEqualTo(RealXla.run(resource("program.mlir"), INPUTS, RESULTS));
    }

    @ParameterizedTest
    @CsvSource({"program,0.9.0", "program,1.0", "program,1.20.0", "types,1.9.0", "types,1.20.3"})
    void readsBackWhatItWrites(String name, String version) {
        IrModule module = text(name);
        byte[] bytes = write(module, version);
        SameIr.assertEqual(module, read(bytes));
        SameIr.assertEqual(module, read(Artifacts.ordinary(module).toByteArray()));
        assertThat(write(read(bytes), version)).isEqualTo(bytes);
    }

    @Test
    void weightsAreStoredOnceAndReadInPlace() throws IOException {
        IrModule module = unary("stablehlo.abs %x : tensor<2xf32>");
        Block body = module.functions().getFirst().body();
        for (int copy = 0; copy < 2; copy++) {
            Tensor weights = Tensors.random(1, DType.F32, 100_000);
            body.insert(
                    new Operation(
                            Hlo.CONSTANT,
                            Location.UNKNOWN,
                            List.of(),
                            List.of(weights.type()),
                            Attributes.EMPTY.with(OpDef.VALUE, weights)),
                    body.first());
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Artifacts.write(module, Version.DEFAULT, Channels.newChannel(out));
        byte[] bytes = out.toByteArray();
        assertThat(bytes.length).isBetween(400_000, 401_000);
        Tensor weights =
                read(bytes).functions().getFirst().body().ops().getFirst().get(OpDef.VALUE);
        assertThat(weights).isEqualTo(Tensors.random(1, DType.F32, 100_000));
        assertThat(weights.data().heapBase()).containsSame(bytes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.3  | 1.4  | the op | stablehlo.tan %x : tensor<2xf32>
            1.1  | 1.2  | i2 | stablehlo.convert %x : (tensor<2xf32>) -> tensor<2xi2>
            0.17 | 0.18 | an axis | stablehlo.uniform_quantize %x : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {1.0,2.0}>>
            1.2  | 1.3  | interface | stablehlo.custom_call @f(%x) {api_version = 4 : i32} : (tensor<2xf32>) -> tensor<2xf32>
            1.9  | 1.10 | result_accuracy | stablehlo.log %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<2xf32>
            1.4  | 1.5  | operand | "stablehlo.all_gather"(%x, %x) {all_gather_dim = 0, replica_groups = dense<0> : tensor<1x1xi64>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
            1.0  | 1.1  | operand_batching_dims | "stablehlo.gather"(%x, %x) {dimension_numbers = #stablehlo.gather<operand_batching_dims = [0]>, slice_sizes = array<i64: 1>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
            0.16 | 0.17 | wider type | "stablehlo.reduce"(%x, %x) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<f64>
            """)
    void namesTheVersionThatAnOpNeeds(String tooOld, String enough, String feature, String op) {
        IrModule module = unary(op);
        assertThatThrownBy(() -> write(module, tooOld))
                .hasMessageContainingAll(
                        "unsupported-version",
                        "op.mlir:1:",
                        feature + " needs StableHLO " + enough,
                        "write version " + enough);
        SameIr.assertEqual(Modules.canonical(module), Modules.canonical(Modules.parse(write(module, enough))));
    }

    @Test
    void onlyOrdinaryBytecodeHoldsChlo() {
        IrModule module = unary("chlo.erf %x : tensor<2xf32> -> tensor<2xf32>");
        assertThatThrownBy(() -> write(module, "1.9")).hasMessageContainingAll("unsupported-op", "chlo.erf");
        SameIr.assertEqual(module, read(Artifacts.ordinary(module).toByteArray()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.8.0", "1.21.0", "2", "latest", ""})
    void refusesToWriteAnUnknownVersion(String version) {
        assertThatThrownBy(() -> Version.parse(version)).hasMessageContainingAll("invalid-option", "0.9.0 to 1.20.0");
    }

    @Test
    void readsALaterVersionUnlessItHasSomethingNew() {
        byte[] later = replace(resource("program.1.9.0.mlirbc"), "v1.9.0", "v2.1.0");
        SameIr.assertEqual(text("program"), read(later));
        assertThatThrownBy(() -> read(replace(later, "sort_v1", "sort_v2")))
                .hasMessageContainingAll("unsupported-version", "model.mlirbc", "2.1.0", "1.20.0", "vhlo.sort_v2");
    }

    @Test
    void everyTruncationIsCorrupt() {
        byte[] whole = resource("program.1.9.0.mlirbc");
        for (int size = 0; size < whole.length; size += size < 32 ? 1 : 7) {
            byte[] cut = Arrays.copyOf(whole, size);
            assertThatThrownBy(() -> read(cut)).hasMessageContainingAll("corrupt-file", "model.mlirbc");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "program.0.9.0",
                "program.1.9.0",
                "program.ordinary",
                "types.1.9.0",
                "types.ordinary",
                "unversioned"
            })
    void damageGivesADiagnosticOrAModule(String name) {
        byte[] whole = resource(name + ".mlirbc");
        Random random = new Random(7);
        int refused = 0;
        for (int i = 0; i < Integer.getInteger("tenon.trials", 400); i++) {
            try {
                HloFiles.read(MemorySegment.ofArray(Damage.to(whole, random)), name);
            } catch (Diagnostic e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(200);
    }
}
