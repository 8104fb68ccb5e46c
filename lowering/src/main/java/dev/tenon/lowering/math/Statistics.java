package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfDerived.BINCOUNT;
import static dev.tenon.tensorflow.ops.TfDerived.DENSE_BINCOUNT;
import static dev.tenon.tensorflow.ops.TfDerived.IN_TOP_K;
import static dev.tenon.tensorflow.ops.TfDerived.IN_TOP_K_V2;
import static dev.tenon.tensorflow.ops.TfDerived.SOFTMAX_CROSS_ENTROPY_WITH_LOGITS;
import static dev.tenon.tensorflow.ops.TfDerived.SPARSE_SEGMENT_MEAN;
import static dev.tenon.tensorflow.ops.TfDerived.SPARSE_SEGMENT_SQRT_N;
import static dev.tenon.tensorflow.ops.TfDerived.SPARSE_SEGMENT_SUM;
import static dev.tenon.tensorflow.ops.TfDerived.SPARSE_SOFTMAX_CROSS_ENTROPY_WITH_LOGITS;
import static dev.tenon.tensorflow.ops.TfDerived.UNIQUE_WITH_COUNTS;
import static dev.tenon.tensorflow.ops.TfMath.ALL;
import static dev.tenon.tensorflow.ops.TfMath.ANY;
import static dev.tenon.tensorflow.ops.TfMath.EQUAL;
import static dev.tenon.tensorflow.ops.TfMath.GREATER;
import static dev.tenon.tensorflow.ops.TfMath.IS_FINITE;
import static dev.tenon.tensorflow.ops.TfMath.LESS;
import static dev.tenon.tensorflow.ops.TfMath.LOGICAL_AND;
import static dev.tenon.tensorflow.ops.TfMath.NEG;
import static dev.tenon.tensorflow.ops.TfMath.ONES_LIKE;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_MEAN;
import static dev.tenon.tensorflow.ops.TfMath.SEGMENT_SUM;
import static dev.tenon.tensorflow.ops.TfMath.SQRT;
import static dev.tenon.tensorflow.ops.TfMath.SUM;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_SUM;
import static dev.tenon.tensorflow.ops.TfMath.ZEROS_LIKE;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.lowering.emit.Row;
import dev.tenon.tensorflow.ops.TfArray;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;

/** Expands losses, metrics and counts. */
final class Statistics {
    private static final Attr<Long> K = Attr.i64("k");
    private static final Attr<Boolean> BINARY_OUTPUT =
            Attr.bool("binary_output").orElse(false);

    static final List<Rule> RULES = List.of(
            Rule.of("expand-in-top-k", List.of(IN_TOP_K, IN_TOP_K_V2), Statistics::inTopK),
            Row.expand(SOFTMAX_CROSS_ENTROPY_WITH_LOGITS, Statistics::crossEntropy),
            Row.expand(SPARSE_SOFTMAX_CROSS_ENTROPY_WITH_LOGITS, Statistics::sparseCrossEntropy),
            Rule.of("expand-bincount", List.of(BINCOUNT, DENSE_BINCOUNT), Statistics::bincount),
            Row.expand(UNIQUE_WITH_COUNTS, Statistics::uniqueWithCounts),
            Row.expand(
                    SPARSE_SEGMENT_SUM,
                    m -> m.replaceWith(ofChosenRows(m, SEGMENT_SUM).value())),
            Row.expand(
                    SPARSE_SEGMENT_MEAN,
                    m -> m.replaceWith(ofChosenRows(m, SEGMENT_MEAN).value())),
            Row.expand(SPARSE_SEGMENT_SQRT_N, Statistics::sumOverRoot));

    private Statistics() {}

    /** A tie counts for the target. A target that is no class, or a row that is not finite, is a miss. */
    private static Outcome inTopK(Match m) {
        Term scores = Term.of(m, 0), isTarget = isClass(scores, Term.of(m, 1));
        Term k = m.root().is(IN_TOP_K) ? scores.with(Tensor.scalar(DType.I32, (double) m.get(K))) : Term.of(m, 2);
        Term own = isTarget.select(scores, scores.number(0)).reduceKeeping(SUM, 1);
        Term better = scores.apply(GREATER, own).as(k.dtype()).reduce(SUM, 1);
        Term valid = isTarget.reduce(ANY, 1)
                .apply(LOGICAL_AND, scores.apply(IS_FINITE).reduce(ALL, 1));
        return m.replaceWith(better.apply(LESS, k).apply(LOGICAL_AND, valid).value());
    }

    /** For each score, whether its column is the label of its row. */
    private static Term isClass(Term scores, Term labels) {
        Term zero = labels.with(Tensor.scalar(DType.I32, 0));
        Term classes = zero.apply(TfArray.RANGE, scores.size(1), zero.number(1));
        return labels.reshape(-1, 1).apply(EQUAL, classes.as(labels.dtype()));
    }

    private static Outcome crossEntropy(Match m) {
        Term logits = Term.of(m, 0), labels = Term.of(m, 1);
        long classes = logits.value().shape().dim(-1);
        if (classes <= 1) logits = logits.plus(labels.apply(ZEROS_LIKE)); // one logit may stand for all classes
        return loss(m, logits, labels, logits.apply(TfNn.LOG_SOFTMAX).times(labels));
    }

    /** Selects, since a masked logit of minus infinity times zero would be NaN. */
    private static Outcome sparseCrossEntropy(Match m) {
        Term logits = Term.of(m, 0), isLabel = isClass(logits, Term.of(m, 1));
        return loss(
                m,
                logits,
                isLabel.as(logits.dtype()),
                isLabel.select(logits.apply(TfNn.LOG_SOFTMAX), logits.number(0)));
    }

    private static Outcome loss(Match m, Term logits, Term labels, Term likelihoods) {
        return m.replaceWith(
                likelihoods.reduce(SUM, -1).apply(NEG).value(),
                logits.apply(TfNn.SOFTMAX).minus(labels).value());
    }

    /** Numbers beyond the last bin get the id -1, which a segment sum drops. */
    private static Outcome bincount(Match m) {
        Term numbers = Term.of(m, 0),
                weights = Term.of(m, 2),
                size = Term.of(m, 1).reshape();
        boolean byRow = m.root().is(DENSE_BINCOUNT) && numbers.value().rank() == 2;
        m.require(m.result().shape().isRanked(), "the input's rank must be known");
        long weightCount = weights.value().shape().size();
        m.require(
                weightCount >= 0
                        || weights.value().shape().equals(numbers.value().shape()),
                "it must be known whether there are weights");
        Term fits = numbers.apply(LESS, size), ids = numbers.as(DType.I32), bins = size.as(DType.I32), total = bins;
        if (byRow) {
            Term rows = ids.size(0);
            total = bins.times(rows);
            ids = ids.plus(ids.number(0)
                    .apply(TfArray.RANGE, rows, ids.number(1))
                    .times(bins)
                    .reshape(-1, 1));
        }
        ids = fits.select(ids, ids.number(-1)).reshape(-1);
        boolean binary = m.get(BINARY_OUTPUT), counts = binary || weightCount == 0;
        Term sums = (counts ? ids.apply(ONES_LIKE) : weights.reshape(-1)).apply(UNSORTED_SEGMENT_SUM, ids, total);
        if (binary) sums = sums.atMost(1);
        if (byRow) sums = sums.apply(TfArray.RESHAPE, numbers.size(0).apply(TfArray.PACK, bins));
        return m.replaceWith(sums.as(weights.dtype()).value());
    }

    private static Outcome uniqueWithCounts(Match m) {
        List<Value> unique = m.op(TfArray.UNIQUE, m.operand(0))
                .types(Operation.typesOf(m.root().results().subList(0, 2)))
                .values();
        Term distinct = new Term(m, unique.get(0)), places = new Term(m, unique.get(1)), ids = places.as(DType.I32);
        Term counts = ids.apply(ONES_LIKE).apply(UNSORTED_SEGMENT_SUM, ids, distinct.size(0));
        return m.replaceWith(
                distinct.value(), places.value(), counts.as(places.dtype()).value());
    }

    private static Term chosenRows(Match m) {
        return new Term(m, m.call(TfArray.GATHER_V2, m.operand(0), m.operand(1), Tensor.scalar(DType.I32, 0)));
    }

    private static Term ofChosenRows(Match m, OpDef reduction) {
        return chosenRows(m).apply(reduction, Term.of(m, 2));
    }

    private static Outcome sumOverRoot(Match m) {
        Term rows = chosenRows(m), ids = Term.of(m, 2);
        Term counts = rows.apply(ONES_LIKE).apply(SEGMENT_SUM, ids);
        return m.replaceWith(
                rows.apply(SEGMENT_SUM, ids).over(counts.atLeast(1).apply(SQRT)).value());
    }
}
