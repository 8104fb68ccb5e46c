package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.text.MlirPrinter;
import java.io.BufferedWriter;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;

/** A module as MLIR text, printed as it is written. */
final class MlirContent implements Content {
    private final IrModule module;

    /** Negative until the text has been printed once. */
    private volatile long size = -1;

    MlirContent(IrModule module) {
        this.module = module;
    }

    @Override
    public long size() {
        try {
            if (size < 0) writeTo(Channels.newChannel(OutputStream.nullOutputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return size;
    }

    @Override
    public void writeTo(WritableByteChannel channel) throws IOException {
        Counter counter = new Counter(Channels.newOutputStream(channel));
        Writer text = new BufferedWriter(new OutputStreamWriter(counter, StandardCharsets.UTF_8));
        MlirPrinter.print(module, text);
        text.flush();
        size = counter.bytes;
    }

    /** Counts what an {@link OutputStreamWriter} writes through it, which is always an array. */
    private static final class Counter extends FilterOutputStream {
        long bytes;

        Counter(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] data, int offset, int length) throws IOException {
            out.write(data, offset, length);
            bytes += length;
        }
    }
}
