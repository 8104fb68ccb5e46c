package dev.tenon.lite.ops;

import static dev.tenon.ir.DType.F32;
import static dev.tenon.ir.DType.I32;
import static dev.tenon.ir.DType.I8;
import static dev.tenon.ir.DType.STRING;
import static dev.tenon.ir.DType.U8;
import static dev.tenon.lite.ops.TflOps.pure;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Inference;
import dev.tenon.ir.QuantizedType;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.kernels.Embeddings;
import java.util.List;

/** The ops with which early text models hash words and look up their vectors. */
public final class TflEmbedding {
    /** The schema's {@code CombinerType}. */
    public enum Combiner {
        SUM,
        MEAN,
        SQRTN
    }

    /** The schema's {@code LSHProjectionType}. */
    public enum Projection {
        UNKNOWN,
        SPARSE,
        DENSE
    }

    public static final Attr<Combiner> COMBINER =
            Attr.enumeration("combiner", Combiner.class).orElse(Combiner.SUM);
    public static final Attr<Projection> PROJECTION =
            Attr.enumeration("type", Projection.class).orElse(Projection.UNKNOWN);
    public static final Attr<Integer> NGRAM_SIZE = Attr.i32("ngram_size").orElse(0);
    public static final Attr<Integer> MAX_SKIP_SIZE = Attr.i32("max_skip_size").orElse(0);
    public static final Attr<Boolean> INCLUDE_ALL_NGRAMS =
            Attr.bool("include_all_ngrams").orElse(false);
    public static final Attr<Integer> NUM_CHANNELS = Attr.i32("num_channels").orElse(0);
    public static final Attr<List<Integer>> COLUMNS_PER_CHANNEL =
            Attr.i32("num_columns_per_channel").list().orElse(List.of());
    public static final Attr<List<Integer>> WIDTH_PER_CHANNEL =
            Attr.i32("embedding_dim_per_channel").list().orElse(List.of());

    public static final TflOp EMBEDDING_LOOKUP = pure(
                    "embedding_lookup", 7, "The rows of (indices, table).", Shapes.ROWS)
            .typedBy(1)
            .since(1, F32, I32, I8, U8)
            .orQuantized()
            .needsVersion(QuantizedVersion.EMBEDDING_LOOKUP)
            .operand(0, "indices", I32)
            .runtimes("1.13.0", "1.14.0", "1.14.0", "2.18.0");

    public static final TflOp EMBEDDING_LOOKUP_SPARSE = pure(
                    "embedding_lookup_sparse",
                    33,
                    "Weighted combinations of rows, of (ids, their positions, dense shape, weights, table).",
                    Shapes.COMBINED_ROWS)
            .options(20, COMBINER)
            .typedBy(4)
            .since(1, F32)
            .operand(0, "ids", I32)
            .operand(1, "positions", I32)
            .operand(2, "shape", I32)
            .operand(3, "weights", F32)
            .runtimes("1.5.0");

    public static final TflOp HASHTABLE_LOOKUP = pure(
                    "hashtable_lookup",
                    10,
                    "The rows of (queries, sorted keys, table), and which were found.",
                    Shapes.ROWS_AND_HITS)
            .operand(0, "queries", I32)
            .operand(1, "keys", I32)
            .runtimes("1.5.0");

    public static final TflOp LSH_PROJECTION = pure(
                    "lsh_projection",
                    15,
                    "Locality-sensitive hashes of (seeds, input, optional weights).",
                    Shapes.HASHES)
            .options(4, PROJECTION)
            .since(1, F32)
            .operand(2, "weights", F32)
            .limit(op -> op.operand(0).shape().dim(1) > Integer.SIZE ? "whose hashes have at most 32 bits" : null)
            .runtimes("1.5.0");

    public static final TflOp SKIP_GRAM = pure("skip_gram", 30, "The n-grams of a sentence.", Shapes.NGRAMS)
            .options(18, NGRAM_SIZE, MAX_SKIP_SIZE, INCLUDE_ALL_NGRAMS)
            .since(1, STRING)
            .runtimes("1.5.0");

    public static final TflOp CONCAT_EMBEDDINGS = pure(
                    "concat_embeddings", 29, "Joins the embeddings of several channels.", Semantics.UNKNOWN)
            .options(3, NUM_CHANNELS, COLUMNS_PER_CHANNEL, WIDTH_PER_CHANNEL)
            .withoutKernel();

    private enum Shapes implements Semantics {
        ROWS,
        COMBINED_ROWS,
        ROWS_AND_HITS,
        HASHES,
        NGRAMS;

        @Override
        public void infer(Inference op) {
            switch (this) {
                case ROWS -> {
                    // A quantized table may give floats.
                    boolean given = op.element(1) instanceof QuantizedType && op.declaredCount() > 0;
                    op.result(given ? op.declared(0).element() : op.element(1), rows(op, op.shape(0, 1), 1, 2));
                }
                case COMBINED_ROWS -> {
                    Shape dense = op.shapeFrom(2);
                    op.require(dense.rank() != 0, "the dense shape is empty");
                    op.result(F32, rows(op, dense.isRanked() ? dense.remove(-1) : dense, 4, 2));
                }
                case ROWS_AND_HITS -> {
                    op.result(op.element(2), rows(op, op.shape(0, 1), 2, 1));
                    op.result(U8, op.shape(0, 1));
                }
                case HASHES -> {
                    Shape seeds = op.shape(0, 2);
                    op.require(op.get(PROJECTION) != Projection.UNKNOWN, "the type must be SPARSE or DENSE");
                    op.result(I32, Shape.of(op.get(PROJECTION) == Projection.SPARSE ? seeds.dim(0) : seeds.size()));
                }
                case NGRAMS -> op.result(STRING, Shape.ofRank(1));
            }
        }

        @Override
        public boolean canEvaluate(Inference op) {
            return switch (this) {
                case COMBINED_ROWS ->
                    op.element(0) == I32 && op.element(1) == I32 && op.element(3) == F32 && op.element(4) == F32;
                case ROWS_AND_HITS -> op.element(0) == I32 && op.element(1) == I32;
                case ROWS, HASHES, NGRAMS -> false;
            };
        }

        @Override
        public List<Tensor> evaluate(Inference op) {
            if (this == ROWS_AND_HITS)
                return Embeddings.byKey(op.tensor(0).longs(), op.tensor(1).longs(), op.tensor(2));
            Combiner combiner = op.get(COMBINER);
            return List.of(Embeddings.combined(op, combiner == Combiner.SUM ? 0 : combiner == Combiner.MEAN ? 1 : 2));
        }

        private static Shape rows(Inference op, Shape outer, int operand, int leastRank) {
            Shape table = op.shape(operand);
            if (!table.isRanked() || !outer.isRanked()) return Shape.UNRANKED;
            op.require(table.rank() >= leastRank, "the table must have a rank of at least " + leastRank);
            return outer.concat(table.remove(0));
        }
    }

    private TflEmbedding() {}

    /** Loading the class declares its ops. */
    static void declare() {}
}
