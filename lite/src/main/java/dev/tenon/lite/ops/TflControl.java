package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.BOOL;
import static dev.tenon.ir.DType.C128;
import static dev.tenon.ir.DType.C64;
import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.F64;
import static dev.tenon.ir.DType.I16;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I64;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lite.ops.TflOps.op;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import dev.tenon.kernels.Branch;
import dev.tenon.kernels.Loop;
import dev.tenon.kernels.RandomDraw;
import dev.tenon.kernels.SliceUpdate;
import dev.tenon.kernels.VariableRead;
import java.util.List;

/** Branches, loops, variables, tables and random numbers. */
public final class TflControl {
    public static final Attr<Integer> INIT_SUBGRAPH = Attr.i32("init_subgraph_index");
    public static final Attr<Integer> SUBGRAPH = Attr.i32("subgraph").orElse(0);
    public static final Attr<String> CONTAINER = Attr.string("container").orElse("");
    public static final Attr<String> SHARED_NAME = Attr.string("shared_name");
    public static final Attr<Long> SEED = Attr.i64("seed").orElse(0L);
    public static final Attr<Long> SEED2 = Attr.i64("seed2").orElse(0L);

    public static final Attr<Integer> TABLE_ID = Attr.i32("table_id").orElse(0);
    public static final Attr<DType> KEY_DTYPE = Attr.type("key_dtype", DType.class);
    public static final Attr<DType> VALUE_DTYPE = Attr.type("value_dtype", DType.class);

    private static final int RANDOM_OPTIONS = 114;
    private static final List<Slot> TWO_SUBGRAPHS = List.of(new Slot.Subgraph(0), new Slot.Subgraph(1));
    private static final DType[] STORABLE = {F32, F64, I8, I16, I32, I64, U8, BOOL, C64, C128};

    public static final TflOp IF = op("if", 118, "Runs one of two regions.", Branch.IF, Trait.EFFECTS_OF_REGIONS)
            .options(92, TWO_SUBGRAPHS)
            .runtimes("1.15.0");
    public static final TflOp WHILE = op(
                    "while", 119, "Runs one region while another says so.", Loop.WHILE, Trait.EFFECTS_OF_REGIONS)
            .options(93, TWO_SUBGRAPHS)
            .runtimes("1.15.0");
    public static final TflOp CALL_ONCE = op(
                    "call_once", 129, "Runs a subgraph on the first call only.", Semantics.UNKNOWN)
            .options(103, INIT_SUBGRAPH)
            .runtimes("2.5.0");

    public static final TflOp CALL = op("call", 31, "Runs a subgraph.", Semantics.UNKNOWN)
            .options(16, SUBGRAPH)
            .withoutKernel();
    public static final TflOp DELEGATE = op(
                    "delegate",
                    51,
                    "Stands, within an interpreter, for the ops that a delegate took over.",
                    Semantics.UNKNOWN)
            .withoutKernel();

    public static final TflOp DYNAMIC_UPDATE_SLICE = pure(
                    "dynamic_update_slice", 151, "Overwrites a block of a tensor.", SliceUpdate.DYNAMIC)
            .since(1, F32, I8, I32, I64, BOOL)
            .quantizedSince(1, I8)
            .operand(2, "start", I32)
            .runtimes("2.9.0");

    public static final TflOp VAR_HANDLE = pure("var_handle", 142, "A handle to a variable.", Semantics.UNKNOWN)
            .options(111, CONTAINER, SHARED_NAME)
            .runtimes("2.6.0");
    public static final TflOp READ_VARIABLE = op(
                    "read_variable", 143, "The value of a variable.", VariableRead.CONTENT, Trait.READS_STATE)
            .typedBy(-1)
            .since(1, STORABLE)
            .quantizedSince(1, I8, I16)
            .runtimes("2.6.0");
    public static final TflOp ASSIGN_VARIABLE = op(
                    "assign_variable", 144, "Gives a variable a value.", Semantics.UNKNOWN)
            .typedBy(1)
            .since(1, STORABLE)
            .quantizedSince(1, I8, I16)
            .runtimes("2.6.0");

    public static final TflOp HASHTABLE = op(
                    "hashtable",
                    136,
                    "A handle to a table from strings to i64, or the reverse.",
                    Semantics.UNKNOWN,
                    Trait.READS_STATE)
            .options(107, TABLE_ID, KEY_DTYPE, VALUE_DTYPE)
            .runtimes("2.5.0");
    public static final TflOp HASHTABLE_FIND = op(
                    "hashtable_find",
                    137,
                    "The value of each key, or a default.",
                    new Semantics() {
                        @Override
                        public void infer(Inference op) {
                            op.result(op.element(2), op.shape(1));
                        }
                    },
                    Trait.READS_STATE)
            .options(108)
            .typedBy(1)
            .since(1, I64, DType.STRING)
            .runtimes("2.5.0");
    public static final TflOp HASHTABLE_IMPORT = op(
                    "hashtable_import", 138, "Fills a table, unless it was filled before.", Semantics.UNKNOWN)
            .options(109)
            .typedBy(1)
            .since(1, I64, DType.STRING)
            .runtimes("2.5.0");
    public static final TflOp HASHTABLE_SIZE = op(
                    "hashtable_size",
                    139,
                    "The number of keys, as a vector of one.",
                    Semantics.UNKNOWN,
                    Trait.READS_STATE)
            .options(110)
            .runtimes("2.5.0");

    public static final TflOp RANDOM_STANDARD_NORMAL =
            floats("random_standard_normal", 146, "Floats of mean 0 and variance 1.");
    public static final TflOp RANDOM_UNIFORM = floats("random_uniform", 148, "Floats in [0, 1).");
    public static final TflOp MULTINOMIAL = op(
                    "multinomial", 149, "Classes drawn by their logits.", RandomDraw.CATEGORICAL, Trait.READS_STATE)
            .options(RANDOM_OPTIONS, SEED, SEED2)
            .typedBy(-1)
            .since(1, I32, I64)
            .operand(0, "logits", F32)
            .operand(1, "number of samples", I32)
            .runtimes("2.8.0");

    private TflControl() {}

    private static TflOp floats(String name, int code, String summary) {
        return op(name, code, summary, RandomDraw.SHAPED, Trait.READS_STATE)
                .options(RANDOM_OPTIONS, SEED, SEED2)
                .typedBy(-1)
                .since(1, F32)
                .operand(0, "shape", I32)
                .runtimes("2.8.0");
    }

    /** Loading the class declares its ops. */
    static void declare() {}
}
