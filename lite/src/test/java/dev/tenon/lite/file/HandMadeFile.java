package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.lite.ops.TflOp;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Builds files table by table, with what the writer would never make up by itself. */
final class HandMadeFile {
    private static final byte COMPOSITE_OPTIONS = 21;

    private final FlatBufferBuilder out = new FlatBufferBuilder();
    private final List<Integer> buffers = new ArrayList<>(List.of(Vectors.table(out)));
    private final List<Integer> codes = new ArrayList<>();
    private final List<Integer> graphs = new ArrayList<>();
    private final List<Integer> metadata = new ArrayList<>();
    private final List<Integer> tensors = new ArrayList<>();
    private final List<Integer> operators = new ArrayList<>();

    static int[] ints(int... values) {
        return values;
    }

    int tensor(String name, ElementType element, long... dims) {
        return tensor(FileTensor.of(name, TensorType.of(element, dims), false), new byte[0]);
    }

    int constant(Tensor value) {
        return tensor(
                FileTensor.of("constant", value.type(), false), value.data().toArray(ValueLayout.JAVA_BYTE));
    }

    int tensor(FileTensor tensor, byte[] data) {
        tensors.add(tensor.write(out, data.length == 0 ? 0 : buffer(data)));
        return tensors.size() - 1;
    }

    private int buffer(byte[] data) {
        buffers.add(Vectors.table(out, Vectors.raw(out, MemorySegment.ofArray(data), 1, 16)));
        return buffers.size() - 1;
    }

    /** {@code options} are the fields of the op's table, which all are 32 bits wide. */
    HandMadeFile op(TflOp def, int[] inputs, int[] outputs, int... options) {
        return op(new FileOperator.Code(def.code(), 1, ""), inputs, outputs, def.optionsId(), table -> {
            table.startTable(options.length);
            for (int i = 0; i < options.length; i++) table.addInt(i, options[i], 0);
            return table.endTable();
        });
    }

    HandMadeFile op(
            FileOperator.Code code,
            int[] inputs,
            int[] outputs,
            int optionsId,
            ToIntFunction<FlatBufferBuilder> options) {
        codes.add(code.write(out));
        int[] children = {0, Vectors.ints(out, inputs), Vectors.ints(out, outputs), 0, options.applyAsInt(out)};
        out.startTable(children.length);
        out.addInt(0, codes.size() - 1, 0);
        out.addByte(3, (byte) optionsId, 0);
        operators.add(Vectors.endTable(out, children));
        return this;
    }

    HandMadeFile composite(int subgraph, int[] inputs, int[] outputs) {
        codes.add(new FileOperator.Code(SubgraphReader.COMPOSITE, 1, "").write(out));
        int[] fields = {out.createString("made.up"), 0, Vectors.raw(out, MemorySegment.NULL, 1, 4)};
        out.startTable(fields.length);
        out.addInt(1, subgraph, 0);
        int[] children = new int[13];
        children[12] = Vectors.endTable(out, fields);
        children[1] = Vectors.ints(out, inputs);
        children[2] = Vectors.ints(out, outputs);
        out.startTable(children.length);
        out.addInt(0, codes.size() - 1, 0);
        out.addByte(11, COMPOSITE_OPTIONS, 0);
        operators.add(Vectors.endTable(out, children));
        return this;
    }

    /** Ends a subgraph. */
    HandMadeFile graph(int[] inputs, int[] outputs) {
        graphs.add(Vectors.table(
                out,
                Vectors.tables(out, tensors),
                Vectors.ints(out, inputs),
                Vectors.ints(out, outputs),
                Vectors.tables(out, operators)));
        tensors.clear();
        operators.clear();
        return this;
    }

    HandMadeFile metadata(String name, String content) {
        int buffer = buffer(content.getBytes(StandardCharsets.UTF_8));
        int text = out.createString(name);
        out.startTable(2);
        out.addInt(1, buffer, 0);
        metadata.add(Vectors.endTable(out, text));
        return this;
    }

    byte[] bytes() {
        int[] children = {
            0,
            Vectors.tables(out, codes),
            Vectors.tables(out, graphs),
            out.createString("By hand."),
            Vectors.tables(out, buffers),
            0,
            Vectors.tables(out, metadata)
        };
        out.startTable(children.length);
        out.addInt(0, ModelTables.SCHEMA_VERSION, 0);
        out.finish(Vectors.endTable(out, children), "TFL3");
        return out.sizedByteArray();
    }
}
