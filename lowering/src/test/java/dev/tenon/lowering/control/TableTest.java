package dev.tenon.lowering.control;

import static dev.tenon.lowering.Conversions.assertConverts;
import static dev.tenon.lowering.Conversions.assertRefuses;
import static dev.tenon.testkit.Tensors.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lowering.Conversions;
import dev.tenon.tensorflow.io.ImportOptions;
import dev.tenon.tensorflow.io.TfModel;
import dev.tenon.testkit.GraphNode;
import dev.tenon.testkit.GraphValue;
import dev.tenon.testkit.LiteRt;
import dev.tenon.testkit.TestGraph;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.AssetFileDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.SavedModel;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.proto.TensorInfo;

class TableTest {
    private final TestGraph g = new TestGraph();

    @TempDir
    Path folder;

    private static Tensor vector(DType dtype, long... numbers) {
        Shape shape = Shape.of(numbers.length);
        if (dtype.isFloat())
            return Tensor.ofDoubles(
                    dtype, shape, Arrays.stream(numbers).asDoubleStream().toArray());
        if (dtype != DType.STRING) return Tensor.ofLongs(dtype, shape, numbers);
        return Tensor.ofStrings(
                new TensorType(dtype, shape),
                Arrays.stream(numbers)
                        .mapToObj(n -> Long.toString(n).getBytes(StandardCharsets.UTF_8))
                        .toList());
    }

    private GraphNode table(DType keys, DType values) {
        return g.op("HashTableV2").attr("key_dtype", keys).attr("value_dtype", values);
    }

    private GraphNode find(GraphNode table, GraphNode queries, DType values) {
        return g.op(
                "LookupTableFindV2",
                table,
                queries,
                g.constant(vector(values, -1).reshape()));
    }

    private GraphNode text(Object value) {
        return g.constant(Tensor.ofStrings(
                TensorType.of(DType.STRING), List.of(value.toString().getBytes(StandardCharsets.UTF_8))));
    }

    @ParameterizedTest
    @CsvSource({
        "STRING, I64, 5",
        "I64, STRING, 5",
        "STRING, I32, 5",
        "STRING, F32, 5",
        "STRING, STRING, 5",
        "I32, STRING, 3",
        "I64, I64, 1",
        "I64, I64, 2",
        "I64, F32, 8",
        "I32, I32, 9",
        "I64, I32, 37"
    })
    void findsKeysAndMissesOthers(DType keys, DType values, int count) {
        GraphNode table = table(keys, values);
        long[] numbers = LongStream.rangeClosed(0, count)
                .map(i -> i % count * 17 % 41 - 20)
                .toArray(); // one is repeated
        GraphNode fill = g.op(
                "LookupTableImportV2",
                table,
                g.constant(vector(keys, numbers)),
                g.constant(
                        vector(values, Arrays.stream(numbers).map(n -> n + 100).toArray())));
        GraphNode found = find(table, g.input("x", keys, -1, 2), values).after(fill);
        Map<String, Tensor> all =
                Map.of("x", vector(keys, LongStream.range(-22, 22).toArray()).reshape(22, 2));
        assertConverts(g, all, found, g.op("LookupTableSizeV2", table).after(fill));
    }

    @Test
    void tablesAndVariablesAreKeptApart() {
        GraphNode x = g.input("x", DType.STRING, 2);
        GraphNode variable = g.op("VarHandleOp").attr("dtype", DType.I64).attr("shape", List.of(2L));
        GraphValue[] results = new GraphValue[2];
        for (int i = 0; i < 2; i++) {
            GraphNode table = table(DType.STRING, DType.I64);
            results[i] = find(table, x, DType.I64)
                    .after(g.op(
                            "InitializeTableV2",
                            table,
                            g.constant(vector(DType.STRING, 1, 2)),
                            g.constant(vector(DType.I64, i, 7))));
        }
        GraphNode read = g.op("ReadVariableOp", variable)
                .attr("dtype", DType.I64)
                .after(g.op("AssignVariableOp", variable, results[0]));
        assertConverts(
                g,
                List.of(Map.of("x", vector(DType.STRING, 1, 2)), Map.of("x", vector(DType.STRING, 2, 3))),
                read,
                results[1]);
    }

    @Test
    void frozenGraphIsFilledByItsTableInitializer() {
        GraphNode table = table(DType.I64, DType.I64);
        g.op("NoOp")
                .named("init_all_tables")
                .after(g.op(
                        "InitializeTableV2",
                        table,
                        g.constant(vector(DType.I64, 5)),
                        g.constant(vector(DType.I64, 7))));
        byte[] file = Conversions.convert(g, find(table, g.input("x", DType.I64, 2), DType.I64))
                .file();
        try (LiteRt interpreter = LiteRt.load(file, LiteRt.Kernels.BUILTIN)) {
            assertThat(interpreter.run(List.of(vector(DType.I64, 5, 6)))).containsExactly(vector(DType.I64, 7, -1));
        }
    }

    @Test
    void tableThatNothingFillsIsRefused() {
        assertRefuses(
                g, "must be filled once", find(table(DType.I64, DType.I64), g.input("x", DType.I64, 2), DType.I64));
    }

    @ParameterizedTest
    @CsvSource({
        "STRING, I64, -2, -1, -1, 0",
        "STRING, I64, 0, -1, 2, 5",
        "I64, STRING, -1, -2, -1, 1",
        "I64, F32, 1, 0, -1, 0",
        "STRING, I32, 1, 0, -1, 3",
        "STRING, I64, 0, 1, -1, 3",
        "STRING, STRING, 0, 1, 3, 0"
    })
    void readsAssets(DType keys, DType values, int keyIndex, int valueIndex, int size, int offset) throws IOException {
        GraphNode table = table(keys, values);
        GraphNode path = text(asset(keyIndex == -2 ? "3\r\n1\n2" : "3,2\r\n1,0\n2,4\n"));
        GraphNode fill = fromFile(table, path, keyIndex, valueIndex)
                .attr("vocab_size", size)
                .attr("offset", offset);
        GraphNode x = g.input("x", keys, 5);
        GraphNode expected = find(table, x, values).after(fill);
        Tensor queries = vector(keys, 0, 1, 2, 3, 4);
        try (LiteRt interpreter = LiteRt.load(convert(x, find(table, x, values), fill, path), LiteRt.Kernels.BUILTIN)) {
            assertClose(g.run(Map.of("x", queries), expected), interpreter.run(List.of(queries)));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'a,1||b,2', true, line 2 of its file is empty",
        "'a,1|b', true, has no column 1",
        "'a,x', true, in place of an i64",
        "'a,1|a,2', true, another value",
        "'a,1', false, must be an asset",
        "'a,1', false, and the model's initializer"
    })
    void refusesBadFiles(String lines, boolean declared, String reason) throws IOException {
        GraphNode table = table(DType.STRING, DType.I64);
        GraphNode path = text(asset(lines.replace('|', '\n')));
        GraphNode x = g.input("x", DType.STRING, 5);
        assertThatThrownBy(() -> convert(
                        x, find(table, x, DType.I64), fromFile(table, path, 0, 1), declared ? path : text("other")))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(reason);
    }

    private Path asset(String contents) throws IOException {
        return Files.writeString(Files.createDirectory(folder.resolve("assets")).resolve("words.txt"), contents);
    }

    private GraphNode fromFile(GraphNode table, GraphNode path, int keyIndex, int valueIndex) {
        return g.op("InitializeTableFromTextFileV2", table, path)
                .attr("key_index", keyIndex)
                .attr("value_index", valueIndex)
                .attr("delimiter", ",");
    }

    private byte[] convert(GraphNode x, GraphNode y, GraphNode fill, GraphNode asset) throws IOException {
        AssetFileDef file = AssetFileDef.newBuilder()
                .setFilename("words.txt")
                .setTensorInfo(info(asset))
                .build();
        MetaGraphDef.Builder meta = MetaGraphDef.newBuilder()
                .setGraphDef(g.toGraphDef())
                .addAssetFileDef(file)
                .putSignatureDef(
                        "serving_default",
                        SignatureDef.newBuilder()
                                .putInputs("x", info(x))
                                .putOutputs("y", info(y))
                                .build())
                .putSignatureDef(
                        "__saved_model_init_op",
                        SignatureDef.newBuilder()
                                .putOutputs("__saved_model_init_op", info(fill))
                                .build());
        meta.getMetaInfoDefBuilder().addTags("serve");
        Files.write(
                folder.resolve("saved_model.pb"),
                SavedModel.newBuilder()
                        .setSavedModelSchemaVersion(1)
                        .addMetaGraphs(meta)
                        .build()
                        .toByteArray());
        ImportOptions options = new ImportOptions(List.of(), Set.of(), List.of(), List.of());
        return Conversions.convert(TfModel.open(folder).importModule(options, PassContext.checked()))
                .file();
    }

    private static TensorInfo info(GraphNode node) {
        return TensorInfo.newBuilder().setName(node.name()).build();
    }
}
