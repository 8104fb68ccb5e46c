package dev.tenon.lowering.raise.linear;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Func;
import dev.tenon.ir.Input;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.text.MlirPrinter;
import dev.tenon.lowering.Conversions.Converted;
import dev.tenon.lowering.Raisings;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.linear.Slide;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;
import dev.tenon.stablehlo.ops.HloLinear;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.ops.HloWindow;
import dev.tenon.stablehlo.semantics.Combiner;
import dev.tenon.testkit.Tensors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Builds a StableHLO program with many results, since XLA is slow to compile each. */
final class Assembled {
    private final IrModule module = IrModule.create();
    private final Func main = module.addFunction("main");
    private final Builder b = new Builder(Hlo.CONSTANT, main.body(), module.op().location());
    private final List<Value> results = new ArrayList<>();
    private int seed;

    Value input(DType dtype, long... dims) {
        return main.body().addArgument(TensorType.of(dtype, dims));
    }

    Value weights(DType dtype, long... dims) {
        return b.constant(Tensors.random(seed++, dtype, dims));
    }

    Draft op(OpDef def, Input... operands) {
        return b.op(def, operands);
    }

    Draft conv(Value x, Value kernel, ConvAxes axes, List<Slide> slides) {
        return sliding(b.op(HloLinear.CONVOLUTION, x, kernel), slides, HloAttrs.LHS_DILATION, HloAttrs.RHS_DILATION)
                .set(HloAttrs.CONV_AXES, axes)
                .set(HloAttrs.FEATURE_GROUP_COUNT, 1L)
                .set(HloAttrs.BATCH_GROUP_COUNT, 1L);
    }

    Value window(Value x, Combiner combiner, Tensor initial, List<Slide> slides) {
        TensorType scalar = TensorType.of(x.element());
        return sliding(
                        b.op(HloWindow.REDUCE_WINDOW, x, initial),
                        slides,
                        HloAttrs.BASE_DILATIONS,
                        HloAttrs.WINDOW_DILATIONS)
                .set(
                        HloAttrs.WINDOW_DIMENSIONS,
                        slides.stream().mapToLong(Slide::size).toArray())
                .type(x.tensorType().with(Shape.ofRank(x.rank())))
                .region(b.block(
                        List.of(scalar, scalar),
                        HloControl.RETURN,
                        pair -> b.op(HloMath.of(combiner), pair).values()))
                .value();
    }

    Value window(Value x, Combiner combiner, Slide... slides) {
        return window(x, combiner, combiner.identity(x.dtype()), List.of(slides));
    }

    private static Draft sliding(Draft draft, List<Slide> slides, Attr<long[]> spacing, Attr<long[]> dilation) {
        if (slides.isEmpty()) return draft;
        long[] amounts = slides.stream()
                .flatMapToLong(slide -> LongStream.of(slide.before(), slide.after()))
                .toArray();
        return draft.set(
                        HloAttrs.WINDOW_STRIDES,
                        slides.stream().mapToLong(Slide::stride).toArray())
                .set(HloAttrs.PADDING, Tensor.ofLongs(DType.I64, Shape.of(slides.size(), 2), amounts))
                .set(spacing, slides.stream().mapToLong(Slide::spacing).toArray())
                .set(dilation, slides.stream().mapToLong(Slide::dilation).toArray());
    }

    /** A window that takes at least one place on an input of this length. */
    static Slide randomSlide(Random random, long length, boolean spaces, boolean strides) {
        while (true) {
            Slide slide = new Slide(
                    random.nextInt(1, 4),
                    strides ? random.nextInt(1, 4) : 1,
                    random.nextInt(4) == 0 ? random.nextInt(-2, 5) : random.nextInt(2),
                    random.nextInt(4) == 0 ? random.nextInt(-2, 5) : random.nextInt(2),
                    spaces ? random.nextInt(1, 4) : 1,
                    random.nextInt(4) == 0 ? 2 : 1);
            if (slide.steps(length) > 0) return slide;
        }
    }

    void give(Value result) {
        results.add(result);
    }

    String text() {
        b.op(Builtin.RETURN, results).build();
        return MlirPrinter.print(module)
                .replaceFirst("module", "module attributes {jax.uses_shape_polymorphism = true}");
    }

    Converted assertRaises(Value... more) {
        Collections.addAll(results, more);
        String text = text();
        try {
            return Raisings.assertRaises(text);
        } catch (AssertionError e) {
            Matcher index = Pattern.compile("tensor (\\d+)").matcher(String.valueOf(e.getMessage()));
            Operation culprit =
                    index.find() ? results.get(Integer.parseInt(index.group(1))).producer() : null;
            if (culprit == null) throw e;
            throw new AssertionError(culprit + " " + culprit.attributes(), e);
        }
    }
}
