package dev.tenon.ir.rewrite;

import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A shape of graph to look for. It is also the capture by which a rule reads what was found: {@code m.get(pattern)}. */
public abstract class Pattern<T> {
    Pattern() {}

    /** Tries every way of matching {@code value} until {@code rest}, which matches what remains, succeeds. */
    abstract boolean match(Value value, Bindings found, BooleanSupplier rest);

    /** A pattern that stands twice in a rule must match the same value both times. */
    final boolean bind(Value value, Object capture, Bindings found, BooleanSupplier rest) {
        Value earlier = found.valueOf(this);
        if (earlier != null) return earlier == value && rest.getAsBoolean();
        found.push(this, value, capture);
        if (rest.getAsBoolean()) return true;
        found.pop();
        return false;
    }

    static final class Any extends Pattern<Value> {
        @Override
        boolean match(Value value, Bindings found, BooleanSupplier rest) {
            return bind(value, value, found, rest);
        }
    }

    static final class Constant extends Pattern<Tensor> {
        private final Predicate<Tensor> accepts;

        Constant(Predicate<Tensor> accepts) {
            this.accepts = accepts;
        }

        @Override
        boolean match(Value value, Bindings found, BooleanSupplier rest) {
            Tensor tensor = value.constant();
            return tensor != null && accepts.test(tensor) && bind(value, tensor, found, rest);
        }
    }

    static final class Either extends Pattern<Value> {
        private final List<Pattern<?>> choices;

        Either(List<Pattern<?>> choices) {
            this.choices = choices;
        }

        @Override
        boolean match(Value value, Bindings found, BooleanSupplier rest) {
            for (Pattern<?> choice : choices) {
                if (choice.match(value, found, () -> bind(value, value, found, rest))) return true;
            }
            return false;
        }
    }
}
