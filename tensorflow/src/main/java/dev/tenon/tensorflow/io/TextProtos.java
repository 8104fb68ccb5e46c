package dev.tenon.tensorflow.io;

import com.google.protobuf.TextFormat;
import com.google.protobuf.TypeRegistry;
import dev.tenon.ir.Diagnostic;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tensorflow.proto.AssetFileDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.SavedModel;

/** Turns the text form of a SavedModel or a GraphDef into the binary one. */
final class TextProtos {
    private static final int SNIFFED_BYTES = 256;

    /** The parser holds the text and the whole message in memory several times over. */
    private static final int MAX_BYTES = 256 << 20;

    private TextProtos() {}

    /** A binary file has control characters among its first bytes: they are its tags. */
    static boolean isText(Message content) {
        for (byte each :
                content.cursor().take(Math.min(content.size(), SNIFFED_BYTES)).bytes()) {
            if (each >= 0 && each < ' ' && each != '\n' && each != '\r' && each != '\t') return false;
        }
        return true;
    }

    static Message parse(Path file, Message content) {
        return Parser.parse(file, content);
    }

    /** Kept apart so that binary files load none of protobuf's classes. */
    private static final class Parser {
        private static final Pattern FIRST_FIELD = Pattern.compile("(?:\\s++|#[^\\r\\n]*+)*+(\\w*)");
        private static final Pattern OLD_LINE_END = Pattern.compile("\r(?!\n)");

        static Message parse(Path file, Message content) {
            if (content.size() > MAX_BYTES) {
                throw new Diagnostic(
                        "too-large",
                        file + " is too large",
                        "the limit for a model in text form is " + (MAX_BYTES >> 20) + " MB",
                        "export it in binary form");
            }
            String raw = content.text();
            String text = OLD_LINE_END
                    .matcher(raw.startsWith("\uFEFF") ? raw.substring(1) : raw)
                    .replaceAll("\n");
            Matcher first = FIRST_FIELD.matcher(text);
            com.google.protobuf.Message.Builder builder = switch (first.lookingAt() ? first.group(1) : "") {
                case "saved_model_schema_version", "meta_graphs" -> SavedModel.newBuilder();
                case "node", "library", "versions", "version", "debug_info" -> GraphDef.newBuilder();
                case "model_checkpoint_path" -> throw OtherFormats.checkpoint(file);
                default -> throw OtherFormats.unknown(file);
            };
            try {
                TextFormat.Parser.newBuilder()
                        .setTypeRegistry(TypeRegistry.newBuilder()
                                .add(AssetFileDef.getDescriptor())
                                .build())
                        .build()
                        .merge(text, builder);
            } catch (TextFormat.ParseException e) {
                throw new MalformedException("at " + e.getMessage());
            }
            // Without its version, which is optional, a SavedModel could not be told from a GraphDef.
            if (builder instanceof SavedModel.Builder savedModel) savedModel.setSavedModelSchemaVersion(1);
            byte[] binary = builder.build().toByteArray();
            if (binary.length == 0) throw new MalformedException("its graph has no nodes");
            return Message.of(binary);
        }
    }
}
