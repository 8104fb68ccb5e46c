package dev.tenon.runtime.move;

import static dev.tenon.ir.Tensor.ints;
import static dev.tenon.kernels.ArrayAttrs.AXIS;
import static dev.tenon.runtime.KernelCheck.assertAgrees;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Attr;
import dev.tenon.ir.DType;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.Draft;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.kernels.ArrayAttrs;
import dev.tenon.kernels.Scan;
import dev.tenon.lite.ops.TflArray;
import dev.tenon.lite.ops.TflControl;
import dev.tenon.lite.ops.TflMath;
import dev.tenon.runtime.KernelCheck;
import dev.tenon.runtime.Session;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MoveKernelsTest {
    static List<DType> types() {
        return List.of(DType.F32, DType.I32, DType.I64, DType.I16, DType.BOOL);
    }

    @ParameterizedTest
    @MethodSource("types")
    void mirrors(DType type) {
        for (ArrayAttrs.Mirror mode : ArrayAttrs.Mirror.values()) {
            for (long[] widths : new long[][] {{0, 0, 2, 1, 3, 3, 0, 0}, {0, 0, 0, 4, 1, 0, 2, 1}}) {
                assertAgrees(k -> k.op(
                                TflArray.MIRROR_PAD,
                                k.random(type, 1, 5, 4, 3),
                                Tensor.ints(widths).reshape(4, 2))
                        .set(ArrayAttrs.MODE, mode));
            }
        }
        assertAgrees(k -> k.op(
                        TflArray.MIRROR_PAD,
                        k.random(type, 1, 1),
                        Tensor.ints(1, 1, 0, 1).reshape(2, 2))
                .set(ArrayAttrs.MODE, ArrayAttrs.Mirror.SYMMETRIC));
    }

    @ParameterizedTest
    @MethodSource("types")
    void tradesDepthForSpace(DType type) {
        for (OpDef def : List.of(TflArray.DEPTH_TO_SPACE, TflArray.SPACE_TO_DEPTH)) {
            for (int block = 1; block <= 3; block++) {
                KernelCheck k = new KernelCheck();
                k.assertAgrees(k.op(def, k.random(type, 2, 6, 12, 72)).set(ArrayAttrs.BLOCK_SIZE, block));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void makesZeros(DType type) {
        assertAgrees(k -> k.op(TflMath.ZEROS_LIKE, k.random(type, 3, 5)));
    }

    @Test
    void castsBetweenWidths() {
        assertAgrees(k -> k.op(TflMath.CAST, k.random(DType.I32, 9)).element(DType.I64));
        assertAgrees(k -> k.op(TflMath.CAST, k.random(DType.I64, 9)).element(DType.I32));
    }

    @Test
    void reducesIntegersAndBooleans() {
        for (long[] axes : new long[][] {{0}, {1, 2}, {-1}}) {
            for (long length : new long[] {0, 1, 3}) {
                for (OpDef def : List.of(TflMath.SUM, TflMath.REDUCE_PROD, TflMath.REDUCE_MAX, TflMath.REDUCE_MIN))
                    assertAgrees(k -> k.op(def, k.random(DType.I32, 2, length, 3), Tensor.ints(axes)));
                for (OpDef def : List.of(TflMath.REDUCE_ANY, TflMath.REDUCE_ALL))
                    assertAgrees(k -> k.op(def, k.random(DType.BOOL, 4, length, 2), Tensor.ints(axes)));
            }
        }
    }

    @Test
    void findsTheFirstExtreme() {
        Tensor ties = Tensor.ofFloats(Shape.of(2, 4), new float[] {1, 3, 3, 1, 0, Float.NaN, -2, -2});
        for (OpDef def : List.of(TflMath.ARG_MAX, TflMath.ARG_MIN)) {
            assertAgrees(k -> k.op(def, k.floats(3, 17, 5), Tensor.ints(1)).element(DType.I64));
            assertAgrees(k -> k.op(def, k.input(ties), Tensor.ints(-1)).element(DType.I32));
        }
    }

    @Test
    void sumsAsItGoes() {
        for (DType type : List.of(DType.F32, DType.I32)) {
            for (int flags = 0; flags < 4; flags++) {
                KernelCheck k = new KernelCheck();
                k.assertAgrees(k.op(TflMath.CUMSUM, k.random(type, 3, 7, 2), Tensor.ints(1))
                        .set(Scan.EXCLUSIVE, flags % 2 == 1)
                        .set(Scan.REVERSE, flags > 1));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void transposes(DType type) {
        for (long[] order :
                new long[][] {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 2, 3, 1}, {3, 2, 1, 0}, {0, 3, 1, 2}, {2, 3, 0, 1}}) {
            for (long[] dims : new long[][] {{3, 19, 17, 37}, {1, 4, 5, 1}, {2, 0, 3, 4}})
                assertAgrees(k -> k.op(TflArray.TRANSPOSE, k.random(type, dims), ints(order)));
        }
        assertAgrees(k -> k.op(TflArray.REVERSE_V2, k.random(type, 3, 4, 5), ints(0, -1)));
    }

    @ParameterizedTest
    @MethodSource("types")
    void joinsAndSplits(DType type) {
        assertAgrees(k -> k.op(
                        TflArray.CONCATENATION,
                        k.random(type, 91, 5, 77),
                        k.random(type, 91, 0, 77),
                        k.random(type, 91, 1, 77))
                .set(AXIS, -2));
        assertAgrees(k -> k.op(TflArray.CONCATENATION, k.random(type, 3, 3001), k.random(type, 3, 1))
                .set(AXIS, 1));
        assertAgrees(k -> k.op(TflArray.PACK, k.random(type), k.random(type)).set(AXIS, 0));
        for (int axis : new int[] {0, 1, -1}) {
            assertAgrees(k -> k.op(TflArray.PACK, k.random(type, 3, 4), k.random(type, 3, 4))
                    .set(AXIS, axis));
            assertAgrees(k -> k.op(TflArray.UNPACK, k.random(type, 3, 3, 3))
                    .set(AXIS, axis)
                    .types(results(type, 3)));
            assertAgrees(k -> k.op(TflArray.SPLIT, Tensor.scalar(DType.I32, axis), k.random(type, 2, 4, 6))
                    .types(results(type, 2)));
            assertAgrees(
                    k -> k.op(TflArray.SPLIT_V, k.random(type, 3, 4, 6), ints(2, 0, -1), Tensor.scalar(DType.I32, axis))
                            .types(results(type, 3)));
        }
    }

    private static List<TensorType> results(DType type, int count) {
        return Collections.nCopies(count, TensorType.unranked(type));
    }

    @ParameterizedTest
    @MethodSource("types")
    void grows(DType type) {
        Tensor widths = ints(0, 1, 2, 3, 1, 0).reshape(3, 2);
        for (long[] dims : new long[][] {{2, 5, 3}, {1, 1, 1}, {2, 0, 3}, {9, 70, 61}}) {
            assertAgrees(k -> k.op(TflArray.PAD, k.random(type, dims), widths));
            assertAgrees(k -> k.op(TflArray.PADV2, k.random(type, dims), widths, k.random(type)));
            assertAgrees(k -> k.op(TflArray.TILE, k.random(type, dims), ints(2, 1, 3)));
            assertAgrees(k -> k.op(TflArray.FILL, k.input(ints(dims)), k.random(type)));
        }
        assertAgrees(k -> k.op(TflArray.BROADCAST_TO, k.random(type, 3, 1, 2), ints(2, 3, 4, 2)));
    }

    @ParameterizedTest
    @MethodSource("types")
    void slicesAndGathers(DType type) {
        assertAgrees(k -> k.op(TflArray.SLICE, k.random(type, 4, 5, 6), k.input(ints(1, 0, 2)), ints(2, -1, 3)));
        for (int mask = 0; mask < 8; mask++) {
            for (Attr<Integer> kind :
                    List.of(ArrayAttrs.SHRINK_AXIS_MASK, ArrayAttrs.NEW_AXIS_MASK, ArrayAttrs.BEGIN_MASK)) {
                KernelCheck k = new KernelCheck();
                k.assertAgrees(k.op(
                                TflArray.STRIDED_SLICE,
                                k.random(type, 4, 5, 6, 2),
                                k.input(ints(1, -1, 0)),
                                ints(3, 0, 9),
                                ints(1, -2, 4))
                        .set(kind, mask));
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            KernelCheck k = new KernelCheck();
            k.assertAgrees(k.op(
                            TflArray.GATHER,
                            k.random(type, 3, 4, 5),
                            k.input(ints(2, 0, 1, 1, 0, 2).reshape(3, 2)))
                    .set(AXIS, axis)
                    .set(ArrayAttrs.BATCH_DIMS, axis / 2));
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void selects(DType type) {
        assertAgrees(k -> k.op(TflMath.SELECT, k.random(DType.BOOL, 5), k.random(type, 5, 5), k.random(type, 5, 5)));
        assertAgrees(k -> k.op(TflMath.SELECT_V2, k.random(DType.BOOL, 5, 9), k.random(type, 2, 1, 9), k.random(type)));
        assertAgrees(k -> k.op(TflMath.SELECT_V2, k.random(DType.BOOL), k.random(type, 4, 1), k.random(type, 3)));
    }

    @Test
    void anUpdateIsMovedInside() {
        KernelCheck k = new KernelCheck();
        Draft update = k.op(
                TflControl.DYNAMIC_UPDATE_SLICE,
                k.input(ints(1, 2, 3, 4, 5, 6).reshape(2, 3)),
                ints(8, 9).reshape(1, 2),
                k.input(ints(-4, 2)));
        assertThat(k.run(update).getFirst().longs()).containsExactly(1, 8, 9, 4, 5, 6);
    }

    @Test
    void indicesAreReadAndCheckedOnEveryCall() {
        Tensor x = ints(10, 20, 30);
        for (OpDef def : List.of(TflArray.GATHER, TflArray.SLICE, TflArray.STRIDED_SLICE)) {
            KernelCheck k = new KernelCheck();
            Value index = k.input(ints(0));
            Draft op = def == TflArray.GATHER
                    ? k.op(def, x, index).set(AXIS, 0)
                    : def == TflArray.SLICE
                            ? k.op(def, x, index, ints(1))
                            : k.op(def, x, index, ints(0), ints(1)).set(ArrayAttrs.SHRINK_AXIS_MASK, 1);
            Session session = k.compile(op, PassContext.checked()).newSession(1);
            for (int i = 0; i < 3; i++)
                assertThat(session.run("main", List.of(ints(i))).getFirst().asLong())
                        .isEqualTo(x.longs()[i]);
            assertThatThrownBy(() -> session.run("main", List.of(ints(3)))).isInstanceOf(Diagnostic.class);
        }
    }

    @Test
    void countsAndCompares() {
        for (OpDef def : List.of(
                TflMath.ADD,
                TflMath.SUB,
                TflMath.MUL,
                TflMath.DIV,
                TflMath.FLOOR_DIV,
                TflMath.FLOOR_MOD,
                TflMath.MAXIMUM,
                TflMath.MINIMUM)) assertAgrees(k -> k.op(def, k.random(DType.I32, 9, 1), k.input(ints(-3, 2, 7))));
        Tensor floats = Tensor.ofFloats(Shape.of(4), -1.5f, 0, Float.NaN, 2);
        for (OpDef def : List.of(
                TflMath.LESS,
                TflMath.LESS_EQUAL,
                TflMath.EQUAL,
                TflMath.NOT_EQUAL,
                TflMath.GREATER,
                TflMath.GREATER_EQUAL)) {
            assertAgrees(k -> k.op(def, k.random(DType.I32, 19, 1), k.random(DType.I32, 17)));
            assertAgrees(k -> k.op(def, k.input(floats), floats.reshape(4, 1)));
        }
        for (OpDef def : List.of(TflMath.LOGICAL_AND, TflMath.LOGICAL_OR))
            assertAgrees(k -> k.op(def, k.random(DType.BOOL, 3, 9), k.random(DType.BOOL, 9)));
        assertAgrees(k -> k.op(TflMath.LOGICAL_NOT, k.random(DType.BOOL, 9)));
        assertAgrees(k -> k.op(TflArray.SHAPE, k.floats(2, 0, 3)).element(DType.I32));
        assertAgrees(k -> k.op(
                TflArray.RANGE,
                k.input(Tensor.scalar(DType.I32, 9)),
                Tensor.scalar(DType.I32, -2),
                Tensor.scalar(DType.I32, -3)));
        for (DType to : List.of(DType.F32, DType.I32, DType.BOOL)) {
            assertAgrees(k -> k.op(TflMath.CAST, k.floats(19)).element(to));
            for (DType from : List.of(DType.I32, DType.BOOL))
                assertAgrees(k -> k.op(TflMath.CAST, k.random(from, 19)).element(to));
        }
    }
}
