package dev.tenon.lite.target;

import dev.tenon.lite.file.TfliteWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Writes a model as source that is both C and C++, for a device with no file system. */
public final class CArray {
    private static final int BYTES_PER_LINE = 16;

    private static final String HEAD = """
            /* A TensorFlow Lite model. To use it from another file, copy the two declarations. */
            #ifdef __cplusplus
            extern "C" {
            #endif

            extern const unsigned char NAME[];
            extern const unsigned int NAME_len;

            #if defined(__GNUC__)
            __attribute__((aligned(16)))
            #elif defined(__cplusplus)
            alignas(16)
            #else
            _Alignas(16)
            #endif
            const unsigned char NAME[] = {""";

    private static final String TAIL = """

            };
            const unsigned int NAME_len = sizeof NAME;

            #ifdef __cplusplus
            }
            #endif
            """;

    private CArray() {}

    /** Streams the model to a channel, which stays open. The array is called {@link #identifier} of the name. */
    public static void write(TfliteWriter model, String name, WritableByteChannel channel) throws IOException {
        Writer text = new BufferedWriter(Channels.newWriter(channel, StandardCharsets.US_ASCII));
        text.write(HEAD.replace("NAME", identifier(name)));
        model.writeTo(Channels.newChannel(new Elements(text)));
        text.write(TAIL.replace("NAME", identifier(name)));
        text.flush();
    }

    /** "wake-word.cc" gives {@code wake_word_tflite}. The suffix keeps it clear of keywords and library names. */
    public static String identifier(String fileName) {
        String stem = fileName.replaceFirst("\\.[^.]*$", "")
                .replaceAll("[^A-Za-z0-9]+", "_")
                .replaceAll("^_|_$", "");
        if (stem.isEmpty()) stem = "model";
        if (Character.isDigit(stem.charAt(0))) stem = "model_" + stem;
        return stem.endsWith("_tflite") ? stem : stem + "_tflite";
    }

    private static final class Elements extends OutputStream {
        private static final HexFormat HEX = HexFormat.of().withPrefix(" 0x").withSuffix(",");

        private final Writer text;
        private int column;

        Elements(Writer text) {
            this.text = text;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int at = offset, end = offset + length; at < end; ) {
                if (column == 0) text.write("\n ");
                int count = Math.min(BYTES_PER_LINE - column, end - at);
                text.write(HEX.formatHex(bytes, at, at + count));
                column = (column + count) % BYTES_PER_LINE;
                at += count;
            }
        }
    }
}
