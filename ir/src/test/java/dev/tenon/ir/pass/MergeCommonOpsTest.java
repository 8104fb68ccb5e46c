package dev.tenon.ir.pass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Toy;
import dev.tenon.ir.Value;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class MergeCommonOpsTest {
    private static List<String> merged(BiFunction<Builder, Value, List<Value>> body) {
        return Toy.ops(Toy.run(new MergeCommonOps(), Toy.function(body)));
    }

    private static Tensor weights(float last) {
        float[] values = new float[10_000];
        values[values.length - 1] = last;
        return Tensor.ofFloats(Shape.of(values.length), values);
    }

    @Test
    void equalTreesBecomeOne() {
        IrModule module = Toy.function((b, x) -> {
            Supplier<Value> tree = () -> b.call(Toy.MUL, b.call(Toy.NEG, x), Tensor.scalar(DType.F32, 3));
            return List.of(b.call(Toy.ADD, tree.get(), tree.get()));
        });
        assertThat(Toy.ops(Toy.run(new MergeCommonOps(), module)))
                .containsExactly("neg", "const", "mul", "add", "return");
        assertThat(Toy.call(module, 1, 2)).containsExactly(-6, -12);
    }

    @Test
    void opsThatDifferInAnyWayStay() {
        assertThat(merged((b, x) -> {
                    Value n = b.call(Toy.NEG, x);
                    Value marked = b.op(Toy.NEG, x).set(Attr.bool("mark"), true).value();
                    return List.of(marked, b.call(Toy.SUB, x, n), b.call(Toy.SUB, n, x));
                }))
                .containsExactly("neg", "neg", "sub", "sub", "return");
    }

    @Test
    void opsThatReadStateStay() {
        assertThat(merged((b, x) -> List.of(b.call(Toy.NOISE, x), b.call(Toy.NOISE, x))))
                .containsExactly("noise", "noise", "return");
    }

    @Test
    void constantsAreEqualByTypeAndEveryBit() {
        List<Tensor> distinct = List.of(
                Tensor.scalar(DType.F32, 0.0),
                Tensor.scalar(DType.F32, -0.0),
                Tensor.scalar(DType.I32, 0),
                weights(1),
                weights(2),
                weights(2).reshape(100, 100));
        assertThat(merged((b, _) -> distinct.stream().map(b::constant).toList()))
                .hasSize(distinct.size() + 1);
        assertThat(merged((b, _) -> List.of(b.constant(weights(1)), b.constant(weights(1)))))
                .hasSize(2);
    }

    @Test
    void foldedWeightsAreEqualIfTheyHaveTheSameOrigin() {
        assertThat(merged((b, _) ->
                        List.of(b.call(Toy.NEG, weights(1)), b.call(Toy.NEG, weights(1)), b.call(Toy.NEG, weights(2)))))
                .containsExactly("const", "const", "return");
    }

    @Test
    void aRegionSeesEarlierOpsButHidesItsOwn() {
        assertThat(merged((b, x) -> {
                    Supplier<Value> scope = () -> b.op(Toy.SCOPE)
                            .type(Toy.T)
                            .region(b.block(List.of(), Toy.YIELD, _ -> List.of(b.call(Toy.NEG, x))))
                            .value();
                    return List.of(scope.get(), b.call(Toy.NEG, x), scope.get());
                }))
                .containsExactly("scope", "neg", "yield", "neg", "scope", "yield", "return");
    }
}
