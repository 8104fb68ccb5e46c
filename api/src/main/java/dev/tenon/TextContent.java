package dev.tenon;

import dev.tenon.ir.IrModule;
import dev.tenon.ir.support.Progress;
import dev.tenon.ir.text.MlirPrinter;
import dev.tenon.lite.text.LiteRtModules;
import dev.tenon.lite.text.TflSyntax;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;

/** Content that is printed as it is written, so that its size is known only afterwards. */
final class TextContent implements Content {
    interface Printer {
        void print(WritableByteChannel channel) throws IOException;
    }

    private final Printer printer;

    /** Negative until the text has been printed once. */
    private volatile long size = -1;

    TextContent(Printer printer) {
        this.printer = printer;
    }

    interface Text {
        void printTo(Appendable out) throws IOException;
    }

    static TextContent mlir(IrModule module) {
        return of(out -> MlirPrinter.print(LiteRtModules.forLiteRt(module), out, TflSyntax.INSTANCE));
    }

    static TextContent of(Text content) {
        return new TextContent(channel -> {
            Writer text = new BufferedWriter(
                    new OutputStreamWriter(Channels.newOutputStream(channel), StandardCharsets.UTF_8));
            content.printTo(text);
            text.flush();
        });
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
        Counter counter = new Counter(channel);
        printer.print(counter);
        size = counter.bytes;
    }

    private static final class Counter implements WritableByteChannel {
        private final WritableByteChannel channel;
        long bytes;

        Counter(WritableByteChannel channel) {
            this.channel = channel;
        }

        @Override
        public int write(ByteBuffer data) throws IOException {
            int written = channel.write(data);
            bytes += written;
            Progress.at(Progress.BYTES, bytes, 0);
            return written;
        }

        @Override
        public boolean isOpen() {
            return channel.isOpen();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
