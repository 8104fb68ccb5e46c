package dev.tenon.lite.target;

import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.lite.ops.TflArray.GATHER;
import static dev.tenon.lite.ops.TflArray.RESHAPE;
import static dev.tenon.lite.ops.TflArray.SPLIT;
import static dev.tenon.lite.ops.TflMath.ADD;
import static dev.tenon.lite.ops.TflMath.LOGISTIC;
import static dev.tenon.lite.ops.TflMath.MUL;
import static dev.tenon.lite.ops.TflMath.TANH;
import static dev.tenon.lite.ops.TflNn.FULLY_CONNECTED;
import static dev.tenon.lite.target.CountedLoop.plain;

import dev.tenon.ir.DType;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.rewrite.Match;
import java.util.ArrayList;
import java.util.List;

/**
 * A loop's body read as an LSTM's equations, or else the match is declined:
 *
 * <pre>
 * i, f, g, o = split(x[turn] W + h R + b)
 * c' = logistic(f) c + logistic(i) tanh(g)
 * h' = logistic(o) tanh(c')
 * </pre>
 */
final class LstmCell {
    static final int GATES = 4;

    /** Bounds the search, since a sum that uses a value twice can have very many terms. */
    private static final int MOST_TERMS = 16;

    private final Match m;
    private final CountedLoop loop;
    private final int hidden;
    private final Shape state;
    private final List<Value> gates;
    private final float[] bias;
    private final List<Operation> recurrent = new ArrayList<>();
    private final List<Operation> fed = new ArrayList<>();

    /** {@code hidden} is the loop's variable for h. */
    LstmCell(Match m, CountedLoop loop, int hidden) {
        this.m = m;
        this.loop = loop;
        this.hidden = hidden;
        state = m.operand(hidden).shape();
        m.require(state.rank() == 2 && m.operand(hidden).element() == DType.F32, "the state is not a matrix of floats");
        Operation output = loop.producer(loop.next(hidden), MUL);
        Value nextCell = through(output, TANH);
        Operation sum = loop.producer(nextCell, ADD);
        int keptAt =
                loop.producer(sum.operand(0), MUL).operands().stream().anyMatch(x -> loop.variableOf(x) >= 0) ? 0 : 1;
        Operation kept = loop.producer(sum.operand(keptAt), MUL);
        Operation added = loop.producer(sum.operand(1 - keptAt), MUL);
        int cell = Math.max(loop.variableOf(kept.operand(0)), loop.variableOf(kept.operand(1)));
        m.require(
                cell >= 0
                        && loop.next(cell).equals(nextCell)
                        && m.operand(cell).shape().equals(state),
                "the cell state is not carried");
        m.require(loop.startsAtZero(hidden) && loop.startsAtZero(cell), "the state does not start at zero");
        gates = List.of(
                through(added, LOGISTIC), through(kept, LOGISTIC), through(added, TANH), through(output, LOGISTIC));
        Operation split = loop.producer(gates.getFirst(), SPLIT);
        m.require(
                split.resultCount() == GATES
                        && gates.stream()
                                .allMatch(gate -> split.equals(gate.producer())
                                        && gate.shape().equals(state)),
                "the gates are not the quarters of one tensor");
        m.require(split.operand(1).shape().equals(allGates()), "the gates do not lie side by side");
        bias = new float[Math.toIntExact(allGates().dim(1))];
        readTerms(split.operand(1));
        m.require(recurrent.size() == 1 && fed.size() == 1, "the gates do not take one input and one state");
    }

    /** The input of the function of this kind that is one factor of a product. */
    private Value through(Operation product, OpDef function) {
        Value first = product.operand(0);
        return loop.producer(first.producer(function) != null ? first : product.operand(1), function)
                .operand(0);
    }

    private Shape allGates() {
        return Shape.of(state.dim(0), GATES * state.dim(1));
    }

    private void readTerms(Value sum) {
        List<Value> terms = new ArrayList<>(List.of(sum));
        for (int i = 0; i < terms.size(); i++) {
            Value term = terms.get(i);
            Shape shape = term.shape();
            m.require(i < MOST_TERMS, "the gates have too many terms");
            m.require(
                    shape.rank() > 0 && shape.dim(shape.rank() - 1) == bias.length,
                    "a term is not as wide as the gates");
            Operation add = plain(term, ADD);
            Operation reshape = term.producer(RESHAPE);
            if (add != null) terms.addAll(add.operands());
            else if (reshape != null) terms.add(reshape.operand(0));
            else if (Operators.isFixed(term)) addBias(term);
            else readProduct(loop.producer(term, FULLY_CONNECTED));
        }
    }

    private void readProduct(Operation product) {
        Value x = product.operand(0);
        m.require(
                product.result().shape().equals(allGates())
                        && x.rank() == 2
                        && x.shape().dim(0) == state.dim(0),
                "a product has another shape");
        (loop.variableOf(x) == hidden ? recurrent : fed).add(product);
        if (!product.operand(2).isNone()) addBias(product.operand(2));
    }

    private void addBias(Value term) {
        float[] values = m.requireConstant(term, "the bias").floats();
        m.require(values.length == bias.length, "the bias differs by batch");
        for (int i = 0; i < values.length; i++) bias[i] += values[i];
    }

    Shape state() {
        return state;
    }

    /** The inputs of all turns, as [time, batch, features]. */
    Value sequence() {
        Operation step = loop.producer(fed.getFirst().operand(0), GATHER);
        m.require(
                step.get(AXIS) == 0 && loop.isTurn(step.operand(1)) && loop.isOutside(step.operand(0)),
                "the input is not a sequence's element");
        return step.operand(0);
    }

    /** Gates are numbered as the fused op takes them: input, forget, cell, output. */
    Tensor inputWeights(int gate) {
        return rowsOf(gate, m.requireConstant(fed.getFirst().operand(1), "the kernel"));
    }

    Tensor recurrentWeights(int gate) {
        return rowsOf(gate, m.requireConstant(recurrent.getFirst().operand(1), "the recurrent kernel"));
    }

    Tensor bias(int gate) {
        return rowsOf(gate, Tensor.ofFloats(Shape.of(bias.length), bias));
    }

    private Tensor rowsOf(int gate, Tensor all) {
        m.require(all.type().element() == DType.F32, "the weights are not floats");
        long bytes = all.byteSize() / GATES;
        return Tensor.of(
                all.type().with(all.shape().withDim(0, state.dim(1))),
                all.data().asSlice(gates.get(gate).index() * bytes, bytes));
    }
}
