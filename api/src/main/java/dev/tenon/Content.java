package dev.tenon;

import dev.tenon.lite.file.TfliteWriter;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/** The bytes of an output file, which need not all be in memory. */
interface Content extends OutputFile.Writer {
    long size();

    static Content of(TfliteWriter writer) {
        return new Content() {
            @Override
            public long size() {
                return writer.size();
            }

            @Override
            public void writeTo(WritableByteChannel channel) throws IOException {
                writer.writeTo(channel);
            }
        };
    }
}
