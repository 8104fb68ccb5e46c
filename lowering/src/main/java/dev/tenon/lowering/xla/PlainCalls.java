package dev.tenon.lowering.xla;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.DType;
import dev.tenon.ir.Func;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloArray;
import dev.tenon.stablehlo.ops.HloMath;
import dev.tenon.stablehlo.pass.CustomCalls;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfXla;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns the calls into deserialized modules, and out of them, into {@code func.call}. Tokens must be gone. */
final class PlainCalls implements Pass {
    private static final String CPU = "CPU";

    @Override
    public String name() {
        return "tf-xla-call-module-to-call";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Map<String, Operation> symbols = module.symbols();
        for (Operation op : module.walk()) {
            try {
                if (XlaCallModules.callsTensorFlow(op)) callOut(op);
                if (!op.is(TfXla.CALL_MODULE)) continue;
                Operation main = symbols.get(op.get(TfXla.ENTRY_FUNCTION));
                if (main == null) throw new InvalidOpException("its entry function is missing");
                callIn(op, new Func(main), context);
            } catch (InvalidOpException e) {
                throw e.at(op);
            }
        }
    }

    private static void callIn(Operation op, Func main, PassContext context) {
        Builder b = new Builder(Hlo.CONSTANT, op);
        List<String> platforms = op.get(TfXla.PLATFORMS);
        List<String> sizes = op.get(TfXla.DIM_ARGS_SPEC);
        List<Value> parameters = main.arguments();
        int given = (platforms.size() > 1 ? 1 : 0) + sizes.size() + op.operandCount();
        if (given != parameters.size())
            throw new InvalidOpException(
                    "its module takes " + Texts.count(parameters.size(), "tensor") + ", not " + given);
        if (!platforms.isEmpty()
                && !platforms.contains(CPU)
                && !op.get(TfXla.DISABLED_CHECKS).contains("platform")) {
            context.warn("the module of " + op.location() + " was exported for " + Texts.quoteSome(platforms)
                    + ", so TensorFlow would not run it on a CPU");
        }
        List<Value> arguments = new ArrayList<>();
        if (platforms.size() > 1)
            arguments.add(
                    b.constant(Tensor.scalar(parameters.getFirst().dtype(), Math.max(0, platforms.indexOf(CPU)))));
        for (String spec : sizes)
            arguments.add(size(b, op, spec, parameters.get(arguments.size()).dtype()));
        for (Value operand : op.operands())
            arguments.add(narrowed(b, operand, parameters.get(arguments.size()).tensorType(), op));
        List<Value> results = main.results();
        if (results.size() != op.resultCount())
            throw new InvalidOpException("its module gives " + Texts.count(results.size(), "tensor"));
        for (Value result : op.results()) requireFit(results.get(result.index()).tensorType(), result, "gives");
        op.replaceWith(call(b, main.name(), arguments, results));
    }

    /** In early versions, a module is told each unknown size by an argument, which "0.1" names as axis 1 of operand 0. */
    private static Value size(Builder b, Operation op, String spec, DType type) {
        if (!spec.matches("[0-9]{1,9}\\.[0-9]{1,9}"))
            throw new InvalidOpException("dim_args_spec cannot hold " + Texts.quote(spec));
        String[] place = spec.split("\\.", 2);
        Value size = b.op(HloArray.GET_DIMENSION_SIZE, op.operand(Integer.parseInt(place[0])))
                .set(HloAttrs.DIMENSION, Long.parseLong(place[1]))
                .value();
        return type == DType.I32
                ? size
                : b.op(HloMath.CONVERT, size).element(type).value();
    }

    /** XLA refuses any other shape than the module states. So where an input goes straight in, the input has it. */
    private static Value narrowed(Builder b, Value value, TensorType stated, Operation call) {
        TensorType merged = requireFit(stated, value, "takes");
        if (merged.equals(value.type())) return value;
        Operation owner = call.parent();
        if (value.producer() != null || value.block() != call.block() || owner == null || !owner.is(Builtin.FUNC))
            return ensured(b, value, merged);
        value.setType(merged);
        return value;
    }

    private static TensorType requireFit(TensorType stated, Value value, String verb) {
        TensorType merged = value.tensorType().merge(stated);
        if (merged == null) throw new InvalidOpException("its module " + verb + " " + stated + ", not " + value.type());
        return merged;
    }

    private static void callOut(Operation op) {
        Builder b = new Builder(Hlo.CONSTANT, op);
        String callee = XlaCallModules.configOf(op).get(XlaCallModules.CALLED_FUNC);
        op.replaceWith(call(b, callee, CustomCalls.argumentsOf(op), op.results()).stream()
                .map(result -> ensured(b, result, result.tensorType()))
                .toList());
    }

    private static Value ensured(Builder b, Value value, TensorType type) {
        return b.op(TfControl.ENSURE_SHAPE, value)
                .set(TfControl.SHAPE, type.shape())
                .value();
    }

    private static List<Value> call(Builder b, String callee, List<Value> arguments, List<Value> like) {
        return b.op(Builtin.CALL, arguments)
                .set(Builtin.CALLEE, callee)
                .types(Operation.typesOf(like))
                .values();
    }
}
