package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Signature;
import dev.tenon.ir.Texts;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the flatbuffer of a model, all but the contents of its buffers. Field numbers are those of schema.fbs. */
final class ModelTables {
    static final int SCHEMA_VERSION = 3;

    /** Codes from here on do not fit the one-byte field that old runtimes read. */
    private static final int FIRST_WIDE_CODE = 127;

    private static final String OLDEST_RUNTIME = "1.5.0";

    /** The runtime version is padded to this length, so that tools can overwrite it in place. */
    private static final int RUNTIME_LENGTH = 16;

    private final FlatBufferBuilder out = new FlatBufferBuilder(1 << 16);
    private final List<Subgraph> subgraphs;
    private final Buffers buffers;
    private final Map<Code, Integer> codes = new LinkedHashMap<>();

    private record Code(TflOp def, int version, String custom) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Code that
                    && def == that.def
                    && version == that.version
                    && custom.equals(that.custom);
        }

        @Override
        public int hashCode() {
            return 31 * def.code() + version + custom.hashCode();
        }
    }

    ModelTables(List<Subgraph> subgraphs, Buffers buffers) {
        this.subgraphs = subgraphs;
        this.buffers = buffers;
    }

    /** Also places the buffers after the tables. */
    ByteBuffer build() {
        List<Integer> graphs = new ArrayList<>();
        List<Integer> signatures = new ArrayList<>();
        for (Subgraph subgraph : subgraphs) {
            Signature signature = subgraph.signature();
            if (signature != null) signatures.add(signature(signature, subgraph, graphs.size()));
            graphs.add(subgraph(subgraph));
        }
        List<Integer> operatorCodes = new ArrayList<>();
        for (Code code : codes.keySet()) operatorCodes.add(operatorCode(code));
        List<Integer> metadata = new ArrayList<>();
        metadata.add(metadata("min_runtime_version", Arrays.copyOf(ascii(minimumRuntime()), RUNTIME_LENGTH)));
        if (!buffers.areInline()) metadata.add(metadata("buffer_location", ascii("outside flatbuffers")));

        int[] links = new int[buffers.count() + 1];
        int[] children = {
            0,
            tables(operatorCodes),
            tables(graphs),
            out.createString("Converted by Tenon."),
            bufferTables(links),
            0,
            tables(metadata),
            tables(signatures)
        };
        out.startTable(children.length);
        out.addInt(0, SCHEMA_VERSION, 0);
        out.finish(endTable(children), "TFL3");
        return linkBuffers(out.dataBuffer().slice().order(ByteOrder.LITTLE_ENDIAN), links);
    }

    /** Notes in {@code links} how far from the end of the tables each buffer's position is to be filled in. */
    private int bufferTables(int[] links) {
        List<Integer> tables = new ArrayList<>();
        tables.add(table());
        for (int index = 1; index < links.length; index++) {
            out.startTable(3);
            if (buffers.areInline()) {
                out.addInt(0);
                out.slot(0);
            } else {
                out.addLong(2, buffers.size(index), 0);
                out.addLong(0);
                out.slot(1);
            }
            links[index] = out.offset();
            tables.add(out.endTable());
        }
        return tables(tables);
    }

    private ByteBuffer linkBuffers(ByteBuffer tables, int[] links) {
        buffers.placeFrom(tables.limit());
        for (int index = 1; index < links.length; index++) {
            int field = tables.limit() - links[index];
            long position = buffers.position(index);
            if (buffers.areInline()) tables.putInt(field, Math.toIntExact(position - Integer.BYTES - field));
            else tables.putLong(field, position);
        }
        return tables;
    }

    private int subgraph(Subgraph subgraph) {
        List<Integer> tensors = new ArrayList<>();
        for (Subgraph.Entry tensor : subgraph.tensors()) tensors.add(tensor(tensor));
        List<Integer> operators = new ArrayList<>();
        for (Subgraph.Operator operator : subgraph.operators()) operators.add(operator(operator));
        return table(
                tables(tensors),
                ints(subgraph.inputs()),
                ints(subgraph.outputs()),
                tables(operators),
                out.createString(subgraph.name()));
    }

    private int tensor(Subgraph.Entry tensor) {
        Shape shape = tensor.type().shape();
        int[] children = new int[9];
        children[0] = dimensions(tensor, 1);
        children[3] = out.createString(tensor.name());
        if (shape.isRanked() && !shape.isStatic()) children[7] = dimensions(tensor, -1);
        out.startTable(children.length);
        out.addInt(2, tensor.buffer(), Buffers.NONE);
        out.addByte(1, (byte) TensorTypes.code(tensor.type().element()), 0);
        out.addBoolean(5, tensor.isVariable(), false);
        out.addBoolean(8, shape.isRanked(), false);
        return endTable(children);
    }

    private int dimensions(Subgraph.Entry tensor, int unknown) {
        Shape shape = tensor.type().shape();
        int rank = Math.max(shape.rank(), 0);
        out.startVector(Integer.BYTES, rank, Integer.BYTES);
        for (int axis = rank - 1; axis >= 0; axis--) {
            if (shape.dim(axis) > Integer.MAX_VALUE) {
                throw new Diagnostic(
                        "too-large",
                        "tensor " + Texts.quote(tensor.name()) + " is " + tensor.type(),
                        "a dimension in a .tflite file is at most " + Integer.MAX_VALUE,
                        "split the tensor in the model");
            }
            out.addInt(shape.dim(axis) == Shape.UNKNOWN ? unknown : (int) shape.dim(axis));
        }
        return out.endVector();
    }

    private int operator(Subgraph.Operator operator) {
        TflOp def = operator.def();
        Code code = new Code(def, def.version(operator.op()), operator.customCode());
        codes.putIfAbsent(code, codes.size());
        int options = def.optionsId() == 0 ? 0 : OptionsTable.write(out, operator);
        int custom = def == Tfl.CUSTOM
                ? out.createByteVector(operator.op().get(Tfl.CUSTOM_OPTION).toArray())
                : 0;
        int optionsField = def.hasOptions2() ? 12 : 4;
        int[] children =
                Arrays.copyOf(new int[] {0, ints(operator.inputs()), ints(operator.outputs()), 0, 0, custom}, 13);
        children[optionsField] = options;
        out.startTable(children.length);
        out.addInt(0, Objects.requireNonNull(codes.get(code)), 0);
        out.addByte(optionsField - 1, (byte) def.optionsId(), 0);
        return endTable(children);
    }

    private int operatorCode(Code code) {
        int custom = code.custom.isEmpty() ? 0 : out.createString(code.custom);
        out.startTable(4);
        out.addOffset(1, custom, 0);
        out.addInt(2, code.version, 1);
        out.addInt(3, code.def.code(), 0);
        out.addByte(0, (byte) Math.min(code.def.code(), FIRST_WIDE_CODE), 0);
        return out.endTable();
    }

    private String minimumRuntime() {
        String newest = OLDEST_RUNTIME;
        for (Code code : codes.keySet()) {
            String release = code.def.firstRuntime(code.version);
            if (Arrays.compare(numbersOf(release), numbersOf(newest)) > 0) newest = release;
        }
        return newest;
    }

    private static int[] numbersOf(String release) {
        return Arrays.stream(release.split("\\.", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    private int signature(Signature signature, Subgraph subgraph, int index) {
        int[] children = {
            tensorMaps(signature.inputs(), subgraph.inputs()),
            tensorMaps(signature.outputs(), subgraph.outputs()),
            out.createString(signature.key())
        };
        out.startTable(5);
        out.addInt(4, index, 0);
        return endTable(children);
    }

    private int tensorMaps(List<String> names, List<Integer> tensors) {
        List<Integer> maps = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) maps.add(named(names.get(i), tensors.get(i)));
        return tables(maps);
    }

    private int metadata(String name, byte[] content) {
        return named(name, buffers.add(content));
    }

    /** A {@code TensorMap} or a {@code Metadata}, which are laid out alike. */
    private int named(String name, int index) {
        int text = out.createString(name);
        out.startTable(2);
        out.addInt(1, index, 0);
        return endTable(text);
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private int table(int... children) {
        out.startTable(children.length);
        return endTable(children);
    }

    /** Adds the fields that are offsets, by position; 0 leaves a field out. */
    private int endTable(int... children) {
        for (int field = 0; field < children.length; field++) out.addOffset(field, children[field], 0);
        return out.endTable();
    }

    private int tables(List<Integer> offsets) {
        out.startVector(Integer.BYTES, offsets.size(), Integer.BYTES);
        for (int i = offsets.size() - 1; i >= 0; i--) out.addOffset(offsets.get(i));
        return out.endVector();
    }

    private int ints(List<Integer> values) {
        out.startVector(Integer.BYTES, values.size(), Integer.BYTES);
        for (int i = values.size() - 1; i >= 0; i--) out.addInt(values.get(i));
        return out.endVector();
    }
}
