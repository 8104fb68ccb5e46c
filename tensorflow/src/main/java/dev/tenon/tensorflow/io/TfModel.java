package dev.tenon.tensorflow.io;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.tensorflow.io.ModelDescription.Format;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.tensorflow.proto.SavedModel;

/** A SavedModel or a GraphDef. Nothing in it is decoded until it is needed, and every fault is a {@link Diagnostic}. */
public final class TfModel {
    private static final List<String> SERVING_TAGS = List.of("serve");

    private final ModelFile file;

    private TfModel(ModelFile file) {
        this.file = file;
    }

    /** A binary GraphDef. Constants share the array, which must not change. */
    public static TfModel ofGraphDef(byte[] graphDef) {
        return new TfModel(new ModelFile(Format.GRAPH_DEF, Message.of(graphDef), "the graph", null));
    }

    /** A SavedModel's folder or its {@code saved_model.pb}, a folder of numbered versions, or a GraphDef; binary or text. */
    public static TfModel open(Path path) {
        return new TfModel(ModelFile.open(path));
    }

    public Format format() {
        return file.format();
    }

    /**
     * The module, in the {@code tf_executor} dialect. It has a public function with a {@link Signature} for each chosen
     * signature, and one without if resources that they use need initializing.
     */
    public IrModule importModule(ImportOptions options, PassContext context) {
        return importModule(options, CustomOps.NONE, context);
    }

    public IrModule importModule(ImportOptions options, CustomOps customOps, PassContext context) {
        long start = System.nanoTime();
        try {
            MetaGraph model = metaGraph(options.tags());
            model.library().learn(customOps);
            IrModule module =
                    ModuleImporter.run(model, file.folder(), Entries.choose(model, options), options, context::warn);
            context.timed("import", start);
            return module;
        } catch (MalformedException | InvalidOpException e) {
            throw Errors.corrupt(file.name(), String.valueOf(e.getMessage()));
        } finally {
            Reference.reachabilityFence(this); // A temporary folder may be deleted once its model is unreachable.
        }
    }

    /** Describes the graph with these tags, or the default one if there are none. */
    public ModelDescription describe(Set<String> tags) {
        try {
            return Describer.describe(file.format(), tagSets(), metaGraph(tags));
        } catch (MalformedException | InvalidOpException e) {
            throw Errors.corrupt(file.name(), String.valueOf(e.getMessage()));
        }
    }

    public ServingNotes servingNotes(Set<String> tags) {
        try {
            return ServingNotes.of(metaGraph(tags));
        } catch (MalformedException | InvalidOpException e) {
            throw Errors.corrupt(file.name(), String.valueOf(e.getMessage()));
        }
    }

    /** The folder of a SavedModel. */
    public Optional<Path> folder() {
        return Optional.ofNullable(file.folder());
    }

    private List<Message> metaGraphs() {
        return file.format() == Format.GRAPH_DEF
                ? List.of()
                : file.proto().messages(SavedModel.META_GRAPHS_FIELD_NUMBER);
    }

    private List<List<String>> tagSets() {
        List<List<String>> tagSets = new ArrayList<>();
        for (Message each : metaGraphs()) tagSets.add(MetaGraph.tags(each));
        return tagSets;
    }

    private MetaGraph metaGraph(Set<String> tags) {
        if (file.format() == Format.GRAPH_DEF) {
            if (tags.isEmpty()) return MetaGraph.ofGraphDef(file.proto());
            throw new Diagnostic(
                    "unknown-tags",
                    file.name() + " has no tags",
                    "it is a GraphDef, not a SavedModel",
                    "leave out --tags");
        }
        List<List<String>> tagSets = tagSets();
        if (tagSets.isEmpty()) throw new MalformedException("it holds no graph");
        List<String> wanted = tags.isEmpty() ? SERVING_TAGS : List.copyOf(new TreeSet<>(tags));
        int index = tags.isEmpty() && tagSets.size() == 1 ? 0 : tagSets.indexOf(wanted);
        if (index >= 0) return MetaGraph.of(metaGraphs().get(index));
        List<String> known =
                tagSets.stream().map(each -> String.join(",", each)).toList();
        throw new Diagnostic(
                "unknown-tags",
                "the model has no graph tagged " + Texts.quote(String.join(",", wanted)),
                "its graphs are tagged " + Texts.quoteSome(known),
                "choose one with --tags");
    }
}
