package dev.tenon.tensorflow.io;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.support.Texts;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Recognises what people mistake for a SavedModel or a GraphDef, to say how to get one from it. */
final class OtherFormats {
    private static final String READS =
            "Tenon reads SavedModels, frozen GraphDefs, Keras files, StableHLO and .tflite files";
    private static final String UNPACK = "unpack it, and give the folder or file inside";
    private static final int SNIFFED_BYTES = 512;

    private OtherFormats() {}

    /** Throws if a file is of a known format that is not TensorFlow's graph. */
    static void rejectFile(Path file, Message content) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        String start = new String(
                content.cursor().take(Math.min(content.size(), SNIFFED_BYTES)).bytes(), StandardCharsets.ISO_8859_1);
        if (name.endsWith(".index") || name.endsWith(".ckpt") || name.endsWith(".meta") || name.contains(".data-0"))
            throw checkpoint(file);
        if (name.equals("keras_metadata.pb") || name.equals("fingerprint.pb"))
            throw other(file, "only a part of a SavedModel", "give the folder that it is in");
        if (start.startsWith("TFL3", 4))
            throw other(file, "already a .tflite file", "give the TensorFlow model that it was made from");
        if (name.endsWith(".pt") || name.endsWith(".pth") || name.endsWith(".safetensors"))
            throw other(file, "a file of PyTorch's or of weights alone", "export the model from TensorFlow");
        if (start.startsWith("PK\3\4")) throw other(file, "a zip archive", UNPACK);
        if (start.startsWith("\u001f\u008b") || start.startsWith("ustar", 257))
            throw other(file, "a gzip or tar archive", UNPACK);
        if (start.matches("(?s)(BZh[1-9]1AY|\u00fd7zXZ|\\(\u00b5/\u00fd|7z\u00bc\u00af|Rar!\u001a).*"))
            throw other(file, "packed with bzip2, xz, zstd, 7-Zip or RAR", UNPACK);
        if (name.endsWith(".onnx") || isOnnx(start))
            throw other(
                    file,
                    "an ONNX model",
                    "give the TensorFlow model that it was made from, or make a SavedModel of it");
        String text = start.stripLeading().toLowerCase(Locale.ROOT);
        if (text.startsWith("hlomodule "))
            throw other(file, "XLA's own HLO", "export StableHLO, as jax.jit(f).lower(x).as_text() does");
        if (text.startsWith("<!doctype html") || text.startsWith("<html"))
            throw other(file, "a web page", "download the model itself, not the page about it");
    }

    /** It starts with its format's version, 3 or more, and then the name of its producer. */
    private static boolean isOnnx(String start) {
        return start.length() > 2
                && start.charAt(0) == 0x08
                && start.charAt(1) >= 3
                && start.charAt(1) < 0x20
                && start.charAt(2) == 0x12;
    }

    /** A checkpoint is named by the prefix of its files, which is not a file itself. */
    static void rejectCheckpointPrefix(Path path) {
        if (Files.exists(path.resolveSibling(path.getFileName() + ".index"))) throw checkpoint(path);
    }

    static Diagnostic notASavedModel(Path folder, List<Path> children) {
        List<String> models = new ArrayList<>();
        boolean checkpoint = false;
        for (Path child : children) {
            String name = child.getFileName().toString();
            if (name.endsWith(".pb") || name.endsWith(".pbtxt") || ModelFile.savedModelIn(child) != null)
                models.add(name);
            checkpoint |= name.equals("checkpoint") || name.endsWith(".index");
        }
        if (checkpoint && models.isEmpty()) return checkpoint(folder);
        String fix = models.isEmpty()
                ? "give the folder that holds it, or a frozen graph's file"
                : "give one of the models in it: " + Texts.quoteSome(models);
        return new Diagnostic("unknown-format", folder + " is not a SavedModel", "it has no saved_model.pb", fix);
    }

    static Diagnostic checkpoint(Path path) {
        return other(
                path,
                "a checkpoint",
                "build the model, restore the checkpoint into it, and write a SavedModel with tf.saved_model.save");
    }

    static Diagnostic unknown(Path file) {
        return other(
                file,
                "not a TensorFlow model",
                "give a SavedModel's folder, a .pb or .pbtxt graph, a .keras or .h5 file, or a .mlir file");
    }

    private static Diagnostic other(Path path, String what, String fix) {
        return new Diagnostic("unknown-format", path + " is " + what, READS, fix);
    }
}
