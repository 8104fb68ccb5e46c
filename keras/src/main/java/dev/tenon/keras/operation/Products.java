package dev.tenon.keras.operation;

import dev.tenon.ir.DType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.layer.Graph;
import dev.tenon.tensorflow.ops.TfLinear;
import dev.tenon.tensorflow.ops.TfNn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Products of matrices and other contractions. */
final class Products {
    static final List<Row> ROWS = List.of(
            Row.of("Matmul linalg.matmul", op -> matmul(op, false)),
            Row.of("linalg.matvec", op -> matmul(op, true)),
            Row.of("Dot", Products::dot),
            Row.of("Tensordot tensordot", Products::tensordot),
            Row.of("Outer", Products::outer),
            Row.of("Einsum", Products::einsum),
            Row.of(
                    "Inv linalg.inv",
                    op -> op.graph()
                            .op(TfLinear.MATRIX_INVERSE, op.x())
                            .set(TfLinear.ADJOINT, op.get("adjoint").bool(false))
                            .value()),
            Elementwise.unary("Det linalg.det", TfLinear.MATRIX_DETERMINANT),
            Row.of("Solve linalg.solve", Products::solve));

    private static final String LABELS = "abcdefghijklmnopqrstuvwxyz";

    private Products() {}

    private static List<Value> pair(Invocation op) {
        return op.promoted(List.of(op.first(), op.get(1, "x2", "b")));
    }

    /** A vector is a matrix of one row on the left, and of one column on the right. */
    private static Value matmul(Invocation op, boolean byVectors) {
        op.ignore("a_is_sparse", "b_is_sparse", "grad_a", "grad_b");
        Graph g = op.graph();
        List<Value> pair = pair(op);
        if (op.isKerasOp() && pair.getFirst().dtype() == DType.I8)
            throw Refusal.unsupported("Tenon does not multiply int8 matrices into int32");
        boolean isRow = pair.get(0).rank() == 1;
        boolean isColumn = byVectors || pair.get(1).rank() == 1;
        Value a = isRow ? g.expand(pair.get(0), 0) : pair.get(0);
        Value b = isColumn ? g.expand(pair.get(1), -1) : pair.get(1);
        boolean isPlain = a.rank() == 2 && b.rank() == 2;
        Value y = g.op(isPlain ? TfNn.MAT_MUL : TfNn.BATCH_MAT_MUL_V2, a, b)
                .set(isPlain ? TfNn.TRANSPOSE_A : TfNn.ADJ_X, isTransposed(op, "a"))
                .set(isPlain ? TfNn.TRANSPOSE_B : TfNn.ADJ_Y, isTransposed(op, "b"))
                .value();
        if (isRow) y = g.squeeze(y, -2);
        return isColumn ? g.squeeze(y, -1) : y;
    }

    private static boolean isTransposed(Invocation op, String operand) {
        boolean transposed = op.get("transpose_" + operand).bool(false);
        return op.get("adjoint_" + operand).bool(false) || transposed;
    }

    private static Value dot(Invocation op) {
        List<Value> pair = pair(op);
        Value a = pair.get(0);
        Value b = pair.get(1);
        if (a.rank() == 0 || b.rank() == 0) return op.graph().mul(a, b);
        return contract(op.graph(), a, b, new long[] {a.rank() - 1}, new long[] {Math.max(b.rank() - 2, 0)});
    }

    private static Value tensordot(Invocation op) {
        List<Value> pair = pair(op);
        Value a = pair.get(0);
        Value b = pair.get(1);
        Argument axes = op.get("axes");
        if (axes.items().size() == 2)
            return contract(
                    op.graph(),
                    a,
                    b,
                    axes.items().get(0).axes(a),
                    axes.items().get(1).axes(b));
        long count = axes.integer(2);
        if (count < 0 || count > Math.min(a.rank(), b.rank())) throw axes.json().expected("a number of axes");
        return contract(
                op.graph(),
                a,
                b,
                LongStream.range(a.rank() - count, a.rank()).toArray(),
                LongStream.range(0, count).toArray());
    }

    private static Value outer(Invocation op) {
        List<Value> pair = pair(op);
        return op.graph().mul(op.graph().reshape(pair.get(0), -1, 1), op.graph().reshape(pair.get(1), 1, -1));
    }

    private static Value contract(Graph g, Value a, Value b, long[] ofA, long[] ofB) {
        if (ofA.length != ofB.length || a.rank() + b.rank() > LABELS.length())
            throw Refusal.invalid("its axes do not pair up");
        String left = LABELS.substring(0, a.rank());
        StringBuilder right = new StringBuilder(LABELS.substring(a.rank(), a.rank() + b.rank()));
        for (int i = 0; i < ofA.length; i++) right.setCharAt((int) ofB[i], left.charAt((int) ofA[i]));
        return einsum(g, left + "," + right + "->" + unpaired(left + right), List.of(a, b));
    }

    /** TensorFlow's op takes two operands at most, so more are contracted from the left. */
    private static Value einsum(Invocation op) {
        String[] sides = op.get("subscripts")
                .string("")
                .replace(" ", "")
                .replace("...", ".")
                .split("->", -1);
        List<String> terms = List.of(sides[0].split(",", -1));
        String result = sides.length > 1 ? sides[1] : implicitResult(String.join("", terms));
        List<Argument> given = new ArrayList<>();
        for (int i = 0; i < terms.size(); i++) given.add(op.get(i, "operands"));
        List<Value> operands = op.promoted(given);
        Value y = operands.getFirst();
        String labels = terms.getFirst();
        if (terms.size() == 1) return einsum(op.graph(), labels + "->" + result, operands);
        for (int i = 1; i < terms.size(); i++) {
            String needed = String.join("", terms.subList(i + 1, terms.size())) + result;
            String kept = i == terms.size() - 1
                    ? result
                    : text((labels + terms.get(i)).chars().distinct().filter(label -> needed.indexOf(label) >= 0));
            y = einsum(op.graph(), labels + "," + terms.get(i) + "->" + kept, List.of(y, operands.get(i)));
            labels = kept;
        }
        return y;
    }

    /** An ellipsis is one dot in {@code equation}. */
    private static Value einsum(Graph g, String equation, List<Value> operands) {
        return g.op(TfNn.EINSUM, operands)
                .set(TfNn.EQUATION, equation.replace(".", "..."))
                .value();
    }

    private static String implicitResult(String labels) {
        return (labels.contains(".") ? "." : "")
                + text(unpaired(labels.replace(".", "")).chars().sorted());
    }

    private static String unpaired(String labels) {
        return text(labels.chars().filter(label -> labels.indexOf(label) == labels.lastIndexOf(label)));
    }

    private static String text(IntStream labels) {
        return labels.mapToObj(Character::toString).collect(Collectors.joining());
    }

    /** Keras takes a right side with one axis fewer for vectors. */
    private static Value solve(Invocation op) {
        op.requireOff("adjoint");
        Graph g = op.graph();
        Value a = op.x();
        Value b = op.get(1, "b", "rhs").tensor(a.dtype());
        if (!op.isKerasOp() || b.rank() != a.rank() - 1) return g.call(TfLinear.MATRIX_SOLVE, a, b);
        return g.squeeze(g.call(TfLinear.MATRIX_SOLVE, a, g.expand(b, -1)), -1);
    }
}
