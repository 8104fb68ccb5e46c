package dev.tenon;

import dev.tenon.ir.Func;
import dev.tenon.ir.HandleType;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import dev.tenon.ir.convention.Signature;
import dev.tenon.runtime.Program;
import dev.tenon.runtime.Session;
import dev.tenon.stablehlo.pass.HloEvaluator;
import dev.tenon.tensorflow.reference.TfInterpreter;
import java.util.List;
import java.util.function.BiConsumer;

/** A model that is being run, with the state that its calls so far have left. */
interface Evaluation {
    BiConsumer<Value, Tensor> UNOBSERVED = (_, _) -> {};

    /** The observer sees each tensor that the call computes. */
    List<Tensor> run(Func function, List<Tensor> inputs, BiConsumer<Value, Tensor> observer);

    static Evaluation of(TfInterpreter interpreter) {
        return (function, inputs, observer) -> {
            interpreter.observe(observer);
            return interpreter.run(function, inputs);
        };
    }

    /** StableHLO has no state. Its tensors are not shown to the observer. */
    static Evaluation ofStableHlo(long mostIterations) {
        return (function, inputs, _) -> HloEvaluator.run(function, inputs, mostIterations);
    }

    static Evaluation of(Program program, long mostIterations) {
        Session session = program.newSession(1);
        session.limitLoops(mostIterations);
        return (function, inputs, observer) -> {
            session.observe(
                    observer == UNOBSERVED
                            ? null
                            : (op, results, _) -> {
                                for (int i = 0; i < op.resultCount(); i++) {
                                    if (!(op.result(i).element() instanceof HandleType))
                                        observer.accept(
                                                op.result(i), results.get(i).snapshot());
                                }
                            });
            return session.run(Signature.of(function).key(), inputs);
        };
    }
}
