package dev.tenon.quantize.calibrate;

import dev.tenon.ir.Block;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Value;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * Statistics on disk: a magic string, a version, and then, in gzip's format, the module's fingerprint and a tally for
 * each activation in the module's order.
 */
public final class StatisticsFile {
    private static final byte[] MAGIC = "TENONSTATS".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 1;
    public static final String REMEDY = "save the statistics again, from the same model with the same options";

    private final List<Value> values = new ArrayList<>();
    private final CRC32C graph = new CRC32C();
    private final CRC32C weights = new CRC32C();

    /** For the module as it is now. */
    public StatisticsFile(IrModule module) {
        Map<Value, Integer> numbers = new HashMap<>();
        for (Operation op : module.walk()) {
            StringBuilder line = new StringBuilder(op.name());
            List<Value> defined = new ArrayList<>(op.results());
            for (Region region : op.regions()) for (Block block : region.blocks()) defined.addAll(block.arguments());
            for (Value value : defined) {
                line.append(' ').append(value.type());
                if (Trials.isActivation(value)) values.add(value);
                numbers.put(value, numbers.size());
            }
            for (Value operand : op.operands()) line.append(' ').append(numbers.get(operand));
            if (op.has(Trait.CONSTANT)) addWeights(op.get(OpDef.VALUE));
            else if (op.regions().isEmpty()) line.append(op.attributes());
            graph.update(line.toString().getBytes(StandardCharsets.UTF_8));
        }
    }

    private void addWeights(Tensor tensor) {
        if (tensor.dtype() == DType.STRING) tensor.strings().forEach(weights::update);
        else for (Tensor piece : tensor.pieces()) weights.update(piece.data().toArray(ValueLayout.JAVA_BYTE));
    }

    /** Whether a file that starts with these bytes holds statistics. */
    public static boolean isAt(InputStream in) throws IOException {
        return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    }

    /** Closes the stream. */
    public void write(Statistics statistics, OutputStream file) throws IOException {
        file.write(MAGIC);
        file.write(VERSION);
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(file)))) {
            out.writeInt((int) graph.getValue());
            out.writeInt((int) weights.getValue());
            for (Value value : values) {
                Tally tally = statistics.tallies.get(value);
                out.writeBoolean(tally != null);
                if (tally != null) tally.write(out);
            }
        }
    }

    /** Adds a file's statistics to others, and closes the stream. Messages call the file {@code subject}. */
    public void mergeInto(Statistics statistics, InputStream file, String subject) throws IOException {
        int version = isAt(file) ? file.read() : -1;
        if (version < 0) throw new EOFException();
        if (version != VERSION) {
            String why = "its format has version " + version + ", and this Tenon reads version " + VERSION;
            throw new Diagnostic("unknown-format", "cannot read the statistics in " + subject, why, REMEDY);
        }
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new GZIPInputStream(file)))) {
            if (in.readInt() != (int) graph.getValue()) throw foreign(subject, "its ops or shapes differ");
            if (in.readInt() != (int) weights.getValue()) throw foreign(subject, "its weights differ");
            Map<Value, Tally> read = new HashMap<>();
            for (Value value : values) {
                if (in.readBoolean()) read.computeIfAbsent(value, Tally::of).read(in);
            }
            // The checksum is checked at the end of the stream.
            if (in.read() >= 0) throw new ZipException("it goes on after its end");
            read.forEach(statistics::merge);
        }
    }

    private static Diagnostic foreign(String subject, String why) {
        return new Diagnostic("invalid-input", "the statistics in " + subject + " are of another model", why, REMEDY);
    }
}
