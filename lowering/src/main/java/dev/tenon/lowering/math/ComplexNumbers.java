package dev.tenon.lowering.math;

import static dev.tenon.tensorflow.ops.TfMath.ABS;
import static dev.tenon.tensorflow.ops.TfMath.ADD;
import static dev.tenon.tensorflow.ops.TfMath.ADD_V2;
import static dev.tenon.tensorflow.ops.TfMath.ANGLE;
import static dev.tenon.tensorflow.ops.TfMath.COMPLEX;
import static dev.tenon.tensorflow.ops.TfMath.COMPLEX_ABS;
import static dev.tenon.tensorflow.ops.TfMath.COS;
import static dev.tenon.tensorflow.ops.TfMath.CUMSUM;
import static dev.tenon.tensorflow.ops.TfMath.DIV;
import static dev.tenon.tensorflow.ops.TfMath.EXP;
import static dev.tenon.tensorflow.ops.TfMath.IMAG;
import static dev.tenon.tensorflow.ops.TfMath.LOG;
import static dev.tenon.tensorflow.ops.TfMath.MAXIMUM;
import static dev.tenon.tensorflow.ops.TfMath.MEAN;
import static dev.tenon.tensorflow.ops.TfMath.NEG;
import static dev.tenon.tensorflow.ops.TfMath.REAL;
import static dev.tenon.tensorflow.ops.TfMath.REAL_DIV;
import static dev.tenon.tensorflow.ops.TfMath.SELECT;
import static dev.tenon.tensorflow.ops.TfMath.SELECT_V2;
import static dev.tenon.tensorflow.ops.TfMath.SIN;
import static dev.tenon.tensorflow.ops.TfMath.SQUARE;
import static dev.tenon.tensorflow.ops.TfMath.SUB;
import static dev.tenon.tensorflow.ops.TfMath.SUM;
import static dev.tenon.tensorflow.ops.TfMath.UNSORTED_SEGMENT_SUM;

import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.tensorflow.ops.TfDerived;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Computes with complex64 as pairs of floats. Of complex arithmetic, TFLite has only the product. */
final class ComplexNumbers {
    /** Linear in their first operand, with real coefficients. */
    private static final List<OpDef> LINEAR = List.of(NEG, SUM, MEAN, CUMSUM, UNSORTED_SEGMENT_SUM);

    private static final List<OpDef> PRODUCTS =
            List.of(TfNn.MAT_MUL, TfNn.BATCH_MAT_MUL, TfNn.BATCH_MAT_MUL_V2, TfNn.BATCH_MAT_MUL_V3);

    static final List<Rule> RULES = List.of(
            rule("linear", LINEAR, m -> eachPart(m, 0, 1)),
            rule("sum", List.of(ADD, ADD_V2, SUB), m -> eachPart(m, 0, 2)),
            rule("select", List.of(SELECT, SELECT_V2), m -> eachPart(m, 1, 3)),
            rule("square", List.of(SQUARE), m -> Parts.of(m, 0).squared()),
            rule("quotient", List.of(DIV, REAL_DIV), m -> Parts.of(m, 0).over(Parts.of(m, 1))),
            rule("conjugate", List.of(TfDerived.CONJ), m -> Parts.of(m, 0).conjugate()),
            rule("exp", List.of(EXP), m -> Parts.of(m, 0).exp()),
            rule("log", List.of(LOG), ComplexNumbers::log),
            rule("matmul", PRODUCTS, ComplexNumbers::matrixProduct));

    private record Parts(Term re, Term im) {
        static Parts of(Match m, int operand) {
            Term z = Term.of(m, operand);
            return new Parts(z.apply(REAL), z.apply(IMAG));
        }

        Parts conjugate() {
            return new Parts(re, im.apply(NEG));
        }

        Parts times(Parts z, BinaryOperator<Term> product) {
            return new Parts(
                    product.apply(re, z.re).minus(product.apply(im, z.im)),
                    product.apply(re, z.im).plus(product.apply(im, z.re)));
        }

        Parts squared() {
            return times(this, Term::times);
        }

        /** The divisor is scaled first, so that its square neither overflows nor vanishes. */
        Parts over(Parts z) {
            Term scale = z.re.apply(ABS).apply(MAXIMUM, z.im.apply(ABS));
            Parts unit = z.over(scale);
            return times(unit.conjugate(), Term::times).over(unit.re.times(z.re).plus(unit.im.times(z.im)));
        }

        Parts over(Term divisor) {
            return new Parts(re.over(divisor), im.over(divisor));
        }

        Parts exp() {
            Term size = re.apply(EXP);
            return new Parts(size.times(im.apply(COS)), size.times(im.apply(SIN)));
        }
    }

    private ComplexNumbers() {}

    private static Rule rule(String name, List<OpDef> ops, Function<Match, Parts> body) {
        return Rule.of("complex-" + name, ops, m -> {
            if (m.result().element() != DType.C64) return m.decline("");
            Parts z = body.apply(m);
            return m.replaceWith(z.re.apply(COMPLEX, z.im).value());
        });
    }

    private static Parts eachPart(Match m, int from, int to) {
        return new Parts(onPart(m, REAL, from, to), onPart(m, IMAG, from, to));
    }

    /** The same op on one part of the operands in a range. */
    private static Term onPart(Match m, OpDef part, int from, int to) {
        Draft draft = m.edit(m.root());
        for (int i = from; i < to; i++) draft.setOperand(i, m.call(part, m.operand(i)));
        return new Term(m, draft.element(DType.F32).value());
    }

    private static Parts log(Match m) {
        Term z = Term.of(m, 0);
        return new Parts(z.apply(COMPLEX_ABS).apply(LOG), z.apply(ANGLE));
    }

    private static Parts matrixProduct(Match m) {
        Parts a = m.get(TfNn.ADJ_X) ? Parts.of(m, 0).conjugate() : Parts.of(m, 0);
        Parts b = m.get(TfNn.ADJ_Y) ? Parts.of(m, 1).conjugate() : Parts.of(m, 1);
        return a.times(
                b,
                (x, y) -> x.with(m.edit(m.root())
                        .setOperand(0, x.value())
                        .setOperand(1, y.value())
                        .element(DType.F32)
                        .value()));
    }
}
