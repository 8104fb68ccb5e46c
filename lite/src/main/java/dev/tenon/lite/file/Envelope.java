package dev.tenon.lite.file;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What a file holds besides its subgraphs. The metadata already allows for the {@code oldCodes}. */
record Envelope(
        String description,
        List<TfliteFile.Metadata> metadata,
        List<MemorySegment> unnamedMetadata,
        List<String> signatureOrder,
        Set<FileOperator.Code> oldCodes,
        Attachments attachments) {
    static final String MINIMUM_RUNTIME = "min_runtime_version";
    static final String BUFFER_LOCATION = "buffer_location";

    static final Envelope NEW = new Envelope(
            "Converted by Tenon.",
            List.of(new TfliteFile.Metadata(MINIMUM_RUNTIME, MemorySegment.NULL)),
            List.of(),
            List.of(),
            Set.of(),
            Attachments.NONE);

    /** These speak of positions in the old file, and nothing needs them: operators stay in their order. */
    private static final Set<String> OUTDATED = Set.of(BUFFER_LOCATION, "model_control_dependencies", "debug_metadata");

    /** These number the tensors, and a microcontroller's runtime relies on them. */
    private static final Set<String> BINDING = Set.of("OfflineMemoryAllocation", "COMPRESSION_METADATA");

    /** Tells the reader of anything that could not go into a new file. */
    static Envelope of(TfliteReader reader) {
        TfliteFile file = reader.file;
        List<TfliteFile.Metadata> kept = new ArrayList<>();
        for (TfliteFile.Metadata each : file.metadata) {
            if (BINDING.contains(each.name()))
                reader.cannotRewrite("its " + each.name() + " refers to tensors by number");
            if (!OUTDATED.contains(each.name())) kept.add(each);
        }
        Attachments attachments = Attachments.of(file.bytes);
        if (attachments == null) reader.cannotRewrite("the archive at its end cannot be moved");
        List<String> keys = new ArrayList<>();
        for (TfliteFile.Entry signature : file.signatures) keys.add(signature.key());
        Set<FileOperator.Code> codes = new HashSet<>();
        for (FileOperator operator : file.operators) codes.add(operator.code());
        return new Envelope(
                file.description,
                kept,
                file.unnamedMetadata,
                keys,
                codes,
                Objects.requireNonNullElse(attachments, Attachments.NONE));
    }
}
