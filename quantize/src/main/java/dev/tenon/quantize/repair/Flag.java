package dev.tenon.quantize.repair;

import static dev.tenon.lite.ops.TflMath.LOGICAL_NOT;

import dev.tenon.ir.Builder;
import dev.tenon.ir.DType;
import dev.tenon.ir.Draft;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.Value;

/**
 * A tensor that holds only two numbers, as the booleans that choose between them.
 *
 * @param assumed whether that rests on an input of the model holding only zeros and ones, as it did in the samples
 */
record Flag(Value isOn, float off, float on, boolean assumed) {
    Tensor levels(DType type) {
        return Tensor.ofDoubles(type, Shape.of(2), off, on);
    }

    /** The result of an op that takes the flag as this operand, and constants as the others. */
    Flag through(Draft op, int operand, DType type) {
        float[] levels = op.setOperand(operand, levels(type)).evaluate().floats();
        return new Flag(isOn, levels[0], levels[1], assumed);
    }

    /** The same two numbers, chosen by other booleans. */
    Flag where(Value booleans) {
        return new Flag(booleans, off, on, assumed);
    }

    /** The booleans that are true where the flag is in this state. */
    Value is(Builder b, boolean state) {
        return state ? isOn : not(b, isOn);
    }

    static Value not(Builder b, Value condition) {
        Operation negation = condition.producer(LOGICAL_NOT);
        return negation != null ? negation.operand(0) : b.call(LOGICAL_NOT, condition);
    }
}
