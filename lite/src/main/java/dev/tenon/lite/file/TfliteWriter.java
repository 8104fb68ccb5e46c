package dev.tenon.lite.file;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Writes a module of {@code tfl} ops as a .tflite file: the tables first, then the weights, one tensor at a time. */
public final class TfliteWriter {
    private final List<Subgraph> subgraphs;
    private final Buffers buffers;
    private final ByteBuffer tables;

    private TfliteWriter(IrModule module, long inlineLimit) {
        buffers = new Buffers(inlineLimit);
        subgraphs = Outliner.subgraphsOf(module, buffers);
        tables = new ModelTables(subgraphs, buffers).build();
    }

    /** Lays the file out. Weights are not computed until they are written. */
    public static TfliteWriter of(IrModule module) {
        return of(module, Buffers.INLINE_LIMIT);
    }

    static TfliteWriter of(IrModule module, long inlineLimit) {
        return new TfliteWriter(module, inlineLimit);
    }

    /** The length of the file in bytes. */
    public long size() {
        return buffers.end();
    }

    /** How many operators of each kind the file has, by name without the dialect, or by custom code. */
    public SortedMap<String, Integer> operatorCounts() {
        SortedMap<String, Integer> counts = new TreeMap<>();
        for (Subgraph subgraph : subgraphs) {
            for (Subgraph.Operator operator : subgraph.operators()) {
                String name = operator.customCode().isEmpty() ? operator.def().shortName() : operator.customCode();
                counts.put(name, counts.getOrDefault(name, 0) + 1);
            }
        }
        return counts;
    }

    public void writeTo(WritableByteChannel channel) throws IOException {
        Sink sink = new Sink(channel);
        sink.write(MemorySegment.ofBuffer(tables));
        buffers.writeTo(sink);
        sink.flush();
    }

    public byte[] toByteArray() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(Tensor.lengthOf(Shape.of(size())));
        try {
            writeTo(Channels.newChannel(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
