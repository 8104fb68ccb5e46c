package dev.tenon.quantize.integer;

import static dev.tenon.quantize.integer.Net.number;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Block;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.Location;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.quantize.plan.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Integers through loops, branches and variables. */
class CarriersTest {
    private final Net net = new Net();

    /** The first variable counts the turns, and is not passed to the step. */
    private List<Value> repeat(int turns, List<Value> initial, BiFunction<Value, List<Value>, List<Value>> step) {
        List<Value> all = new ArrayList<>(List.of(net.constant(Tensor.scalar(DType.I32, 0))));
        all.addAll(initial);
        List<Value> results =
                loop(all, v -> net.call(TflMath.LESS, v.getFirst(), Tensor.scalar(DType.I32, turns)), v -> {
                    List<Value> next =
                            new ArrayList<>(List.of(net.call(TflMath.ADD, v.getFirst(), Tensor.scalar(DType.I32, 1))));
                    next.addAll(step.apply(v.getFirst(), v.subList(1, v.size())));
                    return next;
                });
        return results.subList(1, results.size());
    }

    private List<Value> loop(
            List<Value> initial, Function<List<Value>, Value> goesOn, UnaryOperator<List<Value>> body) {
        return net.op(TflControl.WHILE, initial.toArray(Value[]::new))
                .region(net.region(initial, v -> List.of(goesOn.apply(v))))
                .region(net.region(initial, body))
                .types(Operation.typesOf(initial))
                .values();
    }

    private Value branch(Value flag, Supplier<Value> then, Supplier<Value> otherwise) {
        Block first = net.region(List.of(), _ -> List.of(then.get()));
        return net.op(TflControl.IF, flag)
                .types(Operation.typesOf(first.terminator().operands()))
                .region(first)
                .region(net.region(List.of(), _ -> List.of(otherwise.get())))
                .value();
    }

    private Value zeros(long... dims) {
        return net.constant(
                Tensor.ofFloats(Shape.of(dims), new float[(int) Shape.of(dims).size()]));
    }

    private Value cell(Value x, Value state) {
        Value driven = net.call(TflMath.MUL, net.dense(x, net.w(6, 4)), number(0.4));
        Value kept = net.call(TflMath.MUL, net.dense(state, net.w(6, 6)), number(0.3));
        return net.call(TflMath.TANH, net.call(TflMath.ADD, driven, kept));
    }

    private static DType storage(Mode mode) {
        return mode == Mode.INT8 ? DType.I8 : DType.I16;
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void aRecurrentLayerConvertsOnlyAtItsEnds(Mode mode) {
        Value sequence = net.x(5, 2, 4);
        List<Value> last = repeat(
                5, List.of(zeros(2, 6)), (i, v) -> List.of(cell(net.call(TflArray.GATHER, sequence, i), v.getFirst())));

        Net.Quantized quantized = net.returning(last.getFirst()).convert(mode).assertDecibels(30);

        assertThat(quantized.floatOps()).isEmpty();
        assertThat(quantized.only(TflControl.WHILE).result(1).dtype()).isEqualTo(storage(mode));
        assertThat(quantized.operators()).containsOnlyOnce("quantize", "dequantize");
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void aListOfOutputsIsIntegerIfItsUpdateCanBe(Mode mode) {
        Value sequence = net.x(5, 2, 4);
        List<Value> last = repeat(5, List.of(zeros(2, 6), zeros(5, 2, 6)), (i, v) -> {
            Value state = cell(net.call(TflArray.GATHER, sequence, i), v.getFirst());
            Value start = net.call(TflMath.MUL, i, Tensor.ints(1, 0, 0));
            Value row = net.call(TflArray.RESHAPE, state, Tensor.ints(1, 2, 6));
            return List.of(state, net.call(TflControl.DYNAMIC_UPDATE_SLICE, v.getLast(), row, start));
        });

        Net.Quantized quantized = net.returning(last.getLast()).convert(mode).assertDecibels(30);

        assertThat(quantized.only(TflControl.WHILE).result(2).dtype())
                .isEqualTo(mode == Mode.INT8 ? DType.I8 : DType.F32);
    }

    @Test
    void anIntegerLoopIsNoFloatNeighbour() {
        Value sequence = net.call(TflArray.TRANSPOSE, net.x(2, 5, 4), Tensor.ints(1, 0, 2));
        Value start = net.call(TflArray.FILL, net.given(Tensor.ints(2, 6)), number(0));
        List<Value> last = repeat(
                5,
                List.of(net.call(TflArray.RESHAPE, start, Tensor.ints(2, 6))),
                (i, v) -> List.of(cell(net.call(TflArray.GATHER, sequence, i), v.getFirst())));
        net.returning(net.call(TflArray.TRANSPOSE, last.getFirst(), Tensor.ints(1, 0)));
        assertThat(net.convert(Mode.INT8).assertDecibels(30).reasons()).isEmpty();
    }

    @Test
    void whatEndsALoopStaysFloat() {
        List<Value> last = loop(
                List.of(net.between(50, 100, 1), net.x(2, 6)),
                v -> net.call(TflMath.GREATER, v.getFirst(), number(1e-3)),
                v -> List.of(
                        net.call(TflMath.MUL, v.getFirst(), number(0.6)),
                        cell(net.constant(net.w(2, 4)), v.getLast())));

        Net.Quantized quantized = net.returning(last.getFirst(), last.getLast()).quantize(Mode.INT8);

        assertThat(quantized.reasons()).hasSize(2).allMatch(reason -> reason.contains("when a loop ends"));
        assertThat(quantized.only(TflControl.WHILE).results())
                .extracting(Value::dtype)
                .containsExactly(DType.F32, DType.I8);
        quantized.assertDecibels(28);
    }

    @Test
    void aRunningTotalStaysFloat() {
        Value term = net.dense(net.x(2, 4), net.w(3, 4));
        List<Value> last =
                repeat(600, List.of(zeros(2, 3)), (_, v) -> List.of(net.call(TflMath.ADD, v.getFirst(), term)));

        Net.Quantized quantized =
                net.returning(last.getFirst()).quantize(Mode.INT8).assertDecibels(33);

        assertThat(quantized.reasons()).singleElement().asString().contains("running total");
    }

    @Test
    void identifiersStayExactThroughABranch() {
        Value ids = net.between(0, 5000, 8);
        Value chosen = branch(
                net.flags(1),
                () -> net.call(TflMath.MUL, net.call(TflMath.ADD, ids, number(1)), number(2)),
                () -> net.call(TflMath.MUL, net.call(TflMath.ADD, ids, number(7)), number(3)));

        net.returning(net.call(TflMath.FLOOR, chosen)).quantize(Mode.INT8).assertDecibels(120);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void branchesGiveOneType(Mode mode) {
        Value x = net.x(3, 4);
        Value flag = net.input(
                TensorType.of(DType.BOOL, 1),
                seed -> Tensor.scalar(DType.BOOL, seed % 200 < 100 ? 1 : 0).reshape(1));
        Value chosen = branch(
                flag, () -> net.dense(x, net.w(6, 4)), () -> net.call(TflMath.LOGISTIC, net.dense(x, net.w(6, 4))));

        Net.Quantized quantized =
                net.returning(net.dense(chosen, net.w(2, 6))).convert(mode).assertDecibels(30);

        assertThat(quantized.floatOps()).isEmpty();
        assertThat(quantized.only(TflControl.IF).result().dtype()).isEqualTo(storage(mode));
    }

    @Test
    void aBranchThatNoSampleTakesStaysFloat() {
        Value x = net.x(3, 4);
        Value flag = net.given(Tensor.scalar(DType.BOOL, 1).reshape(1));
        Value chosen = branch(flag, () -> net.dense(x, net.w(6, 4)), () -> net.dense(x, net.w(6, 4)));

        Net.Quantized quantized = net.returning(chosen).convert(Mode.INT8).assertDecibels(33);

        assertThat(quantized.reasons()).singleElement().asString().startsWith("no sample");
        assertThat(quantized.only(TflControl.IF).result().dtype()).isEqualTo(DType.F32);
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT16X8"})
    void aVariableHoldsIntegersFromCallToCall(Mode mode) {
        Value x = net.x(2, 4);
        TensorType holder = TensorType.of(HandleType.RESOURCE.holding(TensorType.of(DType.F32, 2, 6)));
        Value handle = net.op(TflControl.VAR_HANDLE)
                .set(TflControl.SHARED_NAME, "state")
                .type(holder)
                .value();
        Func init = net.module.addFunction("init");
        Builder first = new Builder(Tfl.CONST, init.body(), Location.UNKNOWN);
        Value same = first.op(TflControl.VAR_HANDLE)
                .set(TflControl.SHARED_NAME, "state")
                .type(holder)
                .value();
        first.op(TflControl.ASSIGN_VARIABLE, same, net.w(2, 6)).types(List.of()).build();
        first.op(Builtin.RETURN).build();
        init.op().set(Tfl.INITIALIZER, true);
        Value state = cell(
                x,
                net.op(TflControl.READ_VARIABLE, handle)
                        .type(TensorType.of(DType.F32, 2, 6))
                        .value());
        net.op(TflControl.ASSIGN_VARIABLE, handle, state).types(List.of()).build();

        Net.Quantized quantized = net.returning(state).convert(mode).assertDecibels(30);

        assertThat(quantized.floatOps()).isEmpty();
        assertThat(quantized.only(TflControl.READ_VARIABLE).result().dtype()).isEqualTo(storage(mode));
    }
}
