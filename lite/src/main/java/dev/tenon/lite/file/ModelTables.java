package dev.tenon.lite.file;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflOp;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Builds the flatbuffer of a model, all but the contents of its buffers. Field numbers are those of schema.fbs. */
final class ModelTables {
    static final int SCHEMA_VERSION = 3;

    private static final String OLDEST_RUNTIME = "1.5.0";

    /** The runtime version is padded to this length, so that tools can overwrite it in place. */
    private static final int RUNTIME_LENGTH = 16;

    private final FlatBufferBuilder out = new FlatBufferBuilder(1 << 16);
    private final List<Subgraph> subgraphs;
    private final Buffers buffers;
    private final Envelope envelope;
    private final Map<FileOperator.Code, Integer> codes = new LinkedHashMap<>();

    ModelTables(List<Subgraph> subgraphs, Buffers buffers, Envelope envelope) {
        this.subgraphs = subgraphs;
        this.buffers = buffers;
        this.envelope = envelope;
    }

    /** Also places the buffers after the tables. */
    ByteBuffer build() {
        List<Integer> graphs = new ArrayList<>();
        for (Subgraph subgraph : subgraphs) graphs.add(subgraph(subgraph));
        List<Integer> operatorCodes = new ArrayList<>();
        for (FileOperator.Code code : codes.keySet()) operatorCodes.add(code.write(out));
        List<Integer> unnamed = new ArrayList<>();
        for (MemorySegment content : envelope.unnamedMetadata()) unnamed.add(buffers.add(content));
        int metadata = metadata();

        int[] links = new int[buffers.count() + 1];
        int[] children = {
            0,
            tables(operatorCodes),
            tables(graphs),
            out.createString(envelope.description()),
            bufferTables(links),
            unnamed.isEmpty() ? 0 : ints(unnamed),
            metadata,
            signatures()
        };
        out.startTable(children.length);
        out.addInt(0, SCHEMA_VERSION, 0);
        out.finish(Vectors.endTable(out, children), "TFL3");
        return linkBuffers(out.dataBuffer().slice().order(ByteOrder.LITTLE_ENDIAN), links);
    }

    /** Notes in {@code links} how far from the end of the tables each buffer's position is to be filled in. */
    private int bufferTables(int[] links) {
        List<Integer> tables = new ArrayList<>();
        tables.add(Vectors.table(out));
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
        for (Subgraph.Entry entry : subgraph.tensors())
            tensors.add(entry.tensor().write(out, entry.buffer()));
        List<Integer> operators = new ArrayList<>();
        for (Subgraph.Operator operator : subgraph.operators()) operators.add(operator(operator));
        return Vectors.table(
                out,
                tables(tensors),
                ints(subgraph.inputs()),
                ints(subgraph.outputs()),
                tables(operators),
                out.createString(subgraph.name()));
    }

    private int operator(Subgraph.Operator operator) {
        TflOp def = operator.def();
        FileOperator origin = operator.origin();
        FileOperator.Code code = operator.code();
        codes.putIfAbsent(code, codes.size());
        int optionsId = def.optionsId();
        boolean inSecondUnion = def.hasOptions2();
        int options = 0;
        if (origin != null && def == Tfl.UNKNOWN && origin.options() != null) {
            optionsId = origin.optionsId();
            inSecondUnion = origin.inSecondUnion();
            options = RawOptions.write(out, origin.options());
        } else if (optionsId != 0 && (origin == null || OptionsReader.tableOf(origin, def) != null)) {
            options = OptionsTable.write(out, operator);
        }
        int optionsField = inSecondUnion ? 12 : 4;
        int[] children = new int[13];
        children[1] = ints(operator.inputs());
        children[2] = ints(operator.outputs());
        children[optionsField] = options;
        if (origin != null) {
            children[5] = bytes(origin.customOptions());
            children[7] = bytes(origin.mutatedInputs());
        } else if (def == Tfl.CUSTOM) {
            children[5] =
                    out.createByteVector(operator.op().get(Tfl.CUSTOM_OPTION).toArray());
        }
        if (!operator.intermediates().isEmpty()) children[8] = ints(operator.intermediates());
        out.startTable(children.length);
        out.addInt(0, Objects.requireNonNull(codes.get(code)), 0);
        if (options != 0) out.addByte(optionsField - 1, (byte) optionsId, 0);
        return Vectors.endTable(out, children);
    }

    private int metadata() {
        List<Integer> entries = new ArrayList<>();
        for (TfliteFile.Metadata each : envelope.metadata()) {
            boolean isRuntime = each.name().equals(Envelope.MINIMUM_RUNTIME);
            entries.add(named(each.name(), buffers.add(isRuntime ? minimumRuntime(each.content()) : each.content())));
        }
        if (!buffers.areInline())
            entries.add(named(Envelope.BUFFER_LOCATION, buffers.add(ascii("outside flatbuffers"))));
        return tables(entries);
    }

    /** What was stated, unless a new operator needs a later release. */
    private MemorySegment minimumRuntime(MemorySegment stated) {
        String newest = stated.byteSize() == 0 ? OLDEST_RUNTIME : "0";
        for (FileOperator.Code code : codes.keySet()) {
            TflOp def = code.def();
            if (def == null
                    || !def.hasVersion(code.version())
                    || envelope.oldCodes().contains(code)) continue;
            String release = def.firstRuntime(code.version());
            if (isLater(release, newest)) newest = release;
        }
        byte[] text =
                stated.asSlice(0, Math.min(stated.byteSize(), RUNTIME_LENGTH)).toArray(ValueLayout.JAVA_BYTE);
        String given = new String(text, StandardCharsets.US_ASCII).trim();
        if (text.length > 0 && !(given.matches("\\d{1,4}(\\.\\d{1,4})*") && isLater(newest, given))) return stated;
        return MemorySegment.ofArray(new byte[RUNTIME_LENGTH]).copyFrom(ascii(newest));
    }

    private static boolean isLater(String release, String other) {
        return Arrays.compare(numbersOf(release), numbersOf(other)) > 0;
    }

    private static int[] numbersOf(String release) {
        return Arrays.stream(release.split("\\.", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    private int signatures() {
        Map<String, Integer> byKey = new LinkedHashMap<>();
        for (String key : envelope.signatureOrder()) byKey.put(key, 0);
        for (Subgraph subgraph : subgraphs) {
            TfliteFile.Entry signature = subgraph.signature();
            if (signature == null) continue;
            int[] children = {
                tensorMaps(signature.inputs()), tensorMaps(signature.outputs()), out.createString(signature.key())
            };
            out.startTable(5);
            out.addInt(4, signature.graph(), 0);
            byKey.put(signature.key(), Vectors.endTable(out, children));
        }
        return tables(List.copyOf(byKey.values()));
    }

    private int tensorMaps(List<TfliteFile.Named> names) {
        List<Integer> maps = new ArrayList<>();
        for (TfliteFile.Named each : names) maps.add(named(each.name(), each.tensor()));
        return tables(maps);
    }

    /** A {@code TensorMap} or a {@code Metadata}, which are laid out alike. */
    private int named(String name, int index) {
        int text = out.createString(name);
        out.startTable(2);
        out.addInt(1, index, 0);
        return Vectors.endTable(out, text);
    }

    private static MemorySegment ascii(String text) {
        return MemorySegment.ofArray(text.getBytes(StandardCharsets.US_ASCII));
    }

    private int bytes(MemorySegment content) {
        return content.byteSize() == 0 ? 0 : Vectors.raw(out, content, 1, Integer.BYTES);
    }

    private int tables(List<Integer> offsets) {
        return Vectors.tables(out, offsets);
    }

    private int ints(List<Integer> values) {
        out.startVector(Integer.BYTES, values.size(), Integer.BYTES);
        for (int i = values.size() - 1; i >= 0; i--) out.addInt(values.get(i));
        return out.endVector();
    }
}
