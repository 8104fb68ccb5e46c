package dev.tenon.tensorflow.io;

import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Texts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** Finds the files, such as vocabularies, that a SavedModel brings along. */
final class Assets {
    private Assets() {}

    /** The absolute path of an asset as a string tensor. Neither its name nor a link may lead out of the model's folder. */
    static Tensor path(Path folder, String name) {
        try {
            Path root = folder.toRealPath();
            Path file = root.resolve("assets").resolve(name).normalize();
            if (file.startsWith(root) && file.toRealPath().startsWith(root)) {
                return Tensor.ofStrings(
                        TensorType.of(DType.STRING), List.of(file.toString().getBytes(StandardCharsets.UTF_8)));
            }
        } catch (IOException e) {
            throw MappedFiles.unreadable(folder.resolve("assets").resolve(name), e);
        } catch (InvalidPathException e) {
            throw new MalformedException("an asset is named " + Texts.quote(name));
        }
        throw new Diagnostic(
                "invalid-model",
                "asset " + Texts.quote(name) + " is outside the model's folder",
                "a model may name only its own files",
                "put a copy of the file in the folder's assets");
    }
}
