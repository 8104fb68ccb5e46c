package dev.tenon.tensorflow.io;

import com.google.protobuf.WireFormat;
import dev.tenon.tensorflow.io.ModelDescription.Format;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.SavedModel;

/**
 * The file that holds a model's graph, found from whatever path the user gave and recognised by its content.
 *
 * @param name what messages call it
 * @param folder where a SavedModel's variables and assets are
 */
record ModelFile(
        Format format, Message proto, String name, @Nullable Path folder) {
    private static final List<String> SAVED_MODEL_NAMES = List.of("saved_model.pb", "saved_model.pbtxt");

    static ModelFile open(Path path) {
        Path file = Files.isDirectory(path) ? inFolder(path) : path;
        if (!Files.exists(file)) OtherFormats.rejectCheckpointPrefix(file);
        Message content = MappedFiles.mapMessage(file);
        OtherFormats.rejectFile(file, content);
        try {
            Message proto = TextProtos.isText(content) ? TextProtos.parse(file, content) : content;
            Format format = formatOf(file, proto);
            return new ModelFile(
                    format, proto, file.toString(), format == Format.SAVED_MODEL ? file.resolveSibling("") : null);
        } catch (MalformedException e) {
            throw Errors.corrupt(file, e.why());
        }
    }

    private static Path inFolder(Path folder) {
        Path own = savedModelIn(folder);
        if (own != null) return own;
        List<Path> children = children(folder);
        // TensorFlow Serving and Estimators export to numbered folders, of which the highest counts.
        Optional<Path> latest = children.stream()
                .filter(child -> child.getFileName().toString().matches("[0-9]+") && savedModelIn(child) != null)
                .max(Comparator.comparing(
                        child -> new BigInteger(child.getFileName().toString())));
        return latest.map(ModelFile::savedModelIn).orElseThrow(() -> OtherFormats.notASavedModel(folder, children));
    }

    static @Nullable Path savedModelIn(Path folder) {
        for (String name : SAVED_MODEL_NAMES) if (Files.exists(folder.resolve(name))) return folder.resolve(name);
        return null;
    }

    private static List<Path> children(Path folder) {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException e) {
            throw MappedFiles.unreadable(folder, e);
        }
    }

    /** A SavedModel starts with its schema version, a number, and a GraphDef with a node. */
    private static Format formatOf(Path file, Message proto) {
        long tag = proto.cursor().varint();
        boolean named = SAVED_MODEL_NAMES.contains(String.valueOf(file.getFileName()));
        long field = tag >>> 3;
        boolean isMessage = (tag & 7) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
        if (field == SavedModel.SAVED_MODEL_SCHEMA_VERSION_FIELD_NUMBER && (tag & 7) == WireFormat.WIRETYPE_VARINT) {
            if (named || proto.number(SavedModel.SAVED_MODEL_SCHEMA_VERSION_FIELD_NUMBER) == 1)
                return Format.SAVED_MODEL;
        } else if (isMessage && field == SavedModel.META_GRAPHS_FIELD_NUMBER && named) {
            return Format.SAVED_MODEL;
        } else if (isMessage && field <= GraphDef.DEBUG_INFO_FIELD_NUMBER) {
            return Format.GRAPH_DEF;
        }
        if (named) throw new MalformedException("it does not start as a SavedModel does");
        throw OtherFormats.unknown(file);
    }
}
