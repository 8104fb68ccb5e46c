package dev.tenon.keras.layer;

import dev.tenon.ir.DType;
import dev.tenon.ir.Input;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Value;
import dev.tenon.keras.config.LayerSpec;
import dev.tenon.keras.config.Refusal;
import dev.tenon.keras.config.Version;
import dev.tenon.tensorflow.ops.TfMath;
import dev.tenon.tensorflow.ops.TfState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call of a recurrent layer: what it is given, where its states start, and what it gives back. */
final class Recurrence {
    /** A longer sequence gets a loop, which computes the same, even if the layer asks to be unrolled. */
    private static final int MOST_UNROLLED = 4096;

    private final Call call;
    private final Graph g;

    /**
     * A sequence, and the initial states if there are any.
     *
     * @param mask of the steps that are taken
     * @param outputMask what a sequence of outputs passes on
     */
    record Given(Value x, @Nullable Value mask, @Nullable Value outputMask, List<Value> states) {
        /** Keras 3 passes the states as an argument, and Keras 2 as further inputs. */
        static Given of(Call call) {
            List<Nest.Masked> inputs =
                    call.inputs().isEmpty() ? call.argument(0, "sequences").tensors() : call.inputs();
            if (inputs.isEmpty()) throw Refusal.invalid("it has no input");
            Nest named = call.argument(1, "initial_state");
            List<Nest.Masked> states = inputs.size() > 1 ? inputs.subList(1, inputs.size()) : named.tensors();
            if (states.isEmpty() && !named.isNone()) throw Refusal.unsupported("its initial state is not a tensor");
            List<Nest.Masked> masks = call.argument(2, "mask").tensors();
            Nest.Masked x = inputs.getFirst();
            Version version = call.version();
            if (masks.isEmpty()) {
                // Keras 3 hands a layer its input's mask only if it is given no other tensor.
                boolean withheld = version.isKeras3() && !states.isEmpty();
                return new Given(x.value(), withheld ? null : x.mask(), x.mask(), values(states));
            }
            Value mask = masks.getFirst().value();
            boolean passesOn = !version.isKeras3() || version.isAtLeast(3, 11);
            return new Given(x.value(), mask, passesOn ? mask : x.mask(), values(states));
        }

        void requireRank(int rank) {
            if (x.rank() != rank) throw Refusal.invalid("its input must have rank " + rank + ", and is " + x.type());
        }
    }

    Recurrence(Call call) {
        this.call = call;
        this.g = call.graph();
        call.options().ignore("input_dim", "input_length");
    }

    static List<Value> values(List<Nest.Masked> tensors) {
        return tensors.stream().map(Nest.Masked::value).toList();
    }

    static Nest nest(List<Value> values) {
        return new Nest.Items(values.stream().map(Nest.Masked::new).toList());
    }

    /**
     * Whether a recurrent layer is from the Keras that came before tf.keras, or was kept beside it until 2.3. Their
     * version numbers overlap, but only tf.keras has {@code time_major}.
     */
    static boolean isStandalone(Call call, LayerSpec layer) {
        return !call.version().isAtLeast(2, 4) && !layer.config().has("time_major");
    }

    /** {@code zeroesGaps} says whether the layer heeds {@code zero_output_for_mask}. */
    Nest run(Given given, Cell cell, boolean zeroesGaps) {
        Value x = given.x;
        int timeAxis = call.option("time_major").bool(false) ? 0 : 1;
        Value batch = g.size(x, 1 - timeAxis);
        List<Value> initial = given.states.isEmpty() ? zeros(cell, batch, x.dtype()) : given.states;
        cell.requireStates(initial.size());
        List<Value> variables = call.option("stateful").bool(false) ? variables(cell, batch) : List.of();
        if (!variables.isEmpty()) initial = resume(variables, given);

        long length = x.shape().dim(timeAxis);
        boolean unrolls = call.option("unroll").bool(false) && length > 0 && length <= MOST_UNROLLED;
        boolean fromZero = given.states.isEmpty() && variables.isEmpty();
        Scan.Gap gap = Scan.Gap.PREVIOUS;
        if (call.option("zero_output_for_mask").bool(false) && zeroesGaps) gap = Scan.Gap.ZERO;
        else if (fromZero || (!unrolls && showsStateInGaps())) gap = Scan.Gap.STATE;
        Scan scan = new Scan(g, cell, timeAxis, call.option("go_backwards").bool(false), gap);
        boolean keepsAll = call.option("return_sequences").bool(false);
        Value mask = given.mask == null ? null : aligned(given.mask, x);
        // A model that streams takes one step in each call, from states that no fused LSTM could start at.
        boolean streams = length == 1 && !fromZero;
        Scan.Result result =
                unrolls || streams ? scan.unrolled(x, mask, initial, keepsAll) : scan.loop(x, mask, initial, keepsAll);

        for (int i = 0; i < variables.size(); i++) {
            Value state = g.cast(result.states().get(i), call.policy().variables());
            g.op(TfState.ASSIGN_VARIABLE_OP, variables.get(i), state).build();
        }
        Value outputs = result.outputs();
        Nest output = outputs == null ? new Nest.Masked(result.last()) : new Nest.Masked(outputs, given.outputMask);
        if (!call.option("return_state").bool(false)) return output;
        List<Nest> all = new ArrayList<>(List.of(output));
        all.addAll(nest(result.states()).tensors());
        return new Nest.Items(all);
    }

    private boolean showsStateInGaps() {
        return isStandalone(call, call.spec()) && !call.version().isAtLeast(2, 2, 5);
    }

    private Value aligned(Value mask, Value x) {
        if (mask.rank() < 2 || mask.rank() > x.rank())
            throw Refusal.invalid("its mask " + mask.type() + " does not fit its input " + x.type());
        Value aligned = g.cast(mask, DType.BOOL);
        while (aligned.rank() < x.rank()) aligned = g.expand(aligned, -1);
        return aligned;
    }

    private List<Value> zeros(Cell cell, Value batch, DType dtype) {
        List<Value> states = new ArrayList<>();
        for (List<? extends Input> rest : cell.sizes()) {
            List<Input> sizes = new ArrayList<>(rest);
            sizes.addFirst(batch);
            states.add(g.zeros(sizes, dtype));
        }
        return states;
    }

    /** Files do not keep the states, so they start at zero, as in a model that Keras has just loaded. */
    private List<Value> variables(Cell cell, Value batch) {
        List<TensorType> types = new ArrayList<>();
        for (Value zeros : zeros(cell, batch, call.policy().variables())) {
            if (!zeros.shape().isStatic()) throw Refusal.invalid("it is stateful, and its batch size is not known");
            types.add(new TensorType(zeros.dtype(), zeros.shape()));
        }
        return g.stateVariables(call.variables(), call.spec().name(), types);
    }

    /** Given states override the kept ones, except in tf.keras, where they only stand in while all of those are zero. */
    private List<Value> resume(List<Value> variables, Given given) {
        boolean overrides = call.version().isKeras3() || isStandalone(call, call.spec());
        if (overrides && !given.states.isEmpty()) return given.states;
        List<Value> kept = new ArrayList<>();
        for (Value variable : variables) {
            Value state = g.op(TfState.READ_VARIABLE_OP, variable)
                    .element(call.policy().variables())
                    .value();
            kept.add(g.cast(state, given.x.dtype()));
        }
        if (given.states.isEmpty()) return kept;
        Value all = g.concat(kept.stream().map(state -> g.reshape(state, -1)).toList(), 0);
        Value started = g.reduce(TfMath.ANY, g.call(TfMath.NOT_EQUAL, all, Graph.scalar(0, all)), false, 0);
        return IntStream.range(0, kept.size())
                .mapToObj(i -> g.where(started, kept.get(i), given.states.get(i)))
                .toList();
    }
}
