package dev.tenon.tensorflow.ops;

import static dev.tenon.tensorflow.ops.TfOps.op;
import static dev.tenon.tensorflow.ops.TfOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import java.util.List;

/** Hash tables that are filled once. Each op has two versions, which differ only in the type of the handle. */
public final class TfTables {
    public static final Attr<DType> KEY_DTYPE = Attr.type("key_dtype", DType.class);
    public static final Attr<DType> VALUE_DTYPE = Attr.type("value_dtype", DType.class);
    public static final Attr<Long> KEY_INDEX = Attr.i64("key_index");
    public static final Attr<Long> VALUE_INDEX = Attr.i64("value_index");
    public static final Attr<Long> VOCAB_SIZE = Attr.i64("vocab_size").orElse(-1L);
    public static final Attr<Long> OFFSET = Attr.i64("offset").orElse(0L);
    public static final Attr<String> DELIMITER = Attr.string("delimiter").orElse("\t");
    public static final Attr<String> FILENAME = Attr.string("filename");

    /** In a module's body, with {@link #FILENAME} and the file's bytes as its {@link OpDef#VALUE}. */
    public static final OpDef ASSET = TfState.SAVED_MODEL_DIALECT.add(
            new OpDef("tf_saved_model.asset", "A file that the model brings along.", Semantics.UNKNOWN));

    public static final List<OpDef> HANDLES = versions("HashTable", "A handle to a table.", Trait.PURE);
    public static final List<OpDef> FINDS =
            versions("LookupTableFind", "The value of each key, or a default.", Trait.READS_STATE);
    public static final List<OpDef> SIZES = versions("LookupTableSize", "The number of keys.", Trait.READS_STATE);
    public static final List<OpDef> IMPORTS = versions("LookupTableImport", "Fills a table from two tensors.");
    public static final List<OpDef> INITIALIZERS = versions("InitializeTable", "Fills a table from two vectors.");
    public static final List<OpDef> FILE_INITIALIZERS =
            versions("InitializeTableFromTextFile", "Fills a table from the lines of a file.");

    /** Tenon's own. Its operands are constant vectors of distinct keys and of their values, the queries, and a default. */
    public static final OpDef FROZEN_FIND =
            pure("FrozenTableFind", "A look-up in a table that is known.", new Semantics() {
                @Override
                public void infer(Inference op) {
                    op.result(op.element(1), op.shape(2));
                }
            });

    private TfTables() {}

    private static List<OpDef> versions(String name, String summary, Trait... traits) {
        return List.of(
                op(name, summary, Semantics.UNKNOWN, traits), op(name + "V2", summary, Semantics.UNKNOWN, traits));
    }

    /** Loading the class declares its ops. */
    static void declare() {}
}
