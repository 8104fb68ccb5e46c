package dev.tenon.runtime.vector;

import static dev.tenon.runtime.vector.Lanes.FLOATS;
import static dev.tenon.runtime.vector.Lanes.WIDTH;
import static dev.tenon.runtime.vector.Lanes.all;

import dev.tenon.runtime.move.Walk;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/** {@link Arithmetic} on vectors. These loops wait for memory, so a branch that always goes one way is free. */
final class ArithmeticLanes {
    private ArithmeticLanes() {}

    static void apply(
            Arithmetic kind,
            Clamp clamp,
            Walk walk,
            float[] a,
            float[] b,
            float[] y,
            int first,
            int rows,
            int columns) {
        int i = walk.offset(0, first), j = walk.offset(1, first);
        boolean aRuns = walk.step(0) != 0, bRuns = walk.step(1) != 0;
        int aPitch = walk.pitch(0), bPitch = walk.pitch(1);
        float low = clamp.low(), high = clamp.high();
        for (int row = 0; row < rows; row++, i += aPitch, j += bPitch) {
            for (int column = 0; column < columns; column += WIDTH) {
                int c = Math.min(column, columns - WIDTH);
                FloatVector u = aRuns ? FloatVector.fromArray(FLOATS, a, i + c) : all(a[i]);
                FloatVector v = bRuns ? FloatVector.fromArray(FLOATS, b, j + c) : all(b[j]);
                FloatVector result = switch (kind) {
                    case ADD -> u.add(v);
                    case SUB -> u.sub(v);
                    case MUL -> u.mul(v);
                    case DIV -> u.div(v);
                    case MAXIMUM -> u.max(v);
                    case MINIMUM -> u.min(v);
                    case SQUARED_DIFFERENCE -> u.sub(v).mul(u.sub(v));
                    case POW -> throw new IllegalArgumentException("powers have no vector loop");
                    case PRELU -> u.blend(u.mul(v), u.compare(VectorOperators.LT, 0f));
                };
                Lanes.clamp(result, low, high).intoArray(y, first + row * columns + c);
            }
        }
    }

    static void scaleShift(float[] x, float[] scale, float[] shift, Clamp clamp, float[] y, int start, int length) {
        float low = clamp.low(), high = clamp.high();
        for (int i = 0; i < length; i += WIDTH) {
            int c = Math.min(i, length - WIDTH);
            FloatVector product =
                    FloatVector.fromArray(FLOATS, x, start + c).mul(FloatVector.fromArray(FLOATS, scale, c));
            Lanes.clamp(product.add(FloatVector.fromArray(FLOATS, shift, c)), low, high)
                    .intoArray(y, start + c);
        }
    }
}
