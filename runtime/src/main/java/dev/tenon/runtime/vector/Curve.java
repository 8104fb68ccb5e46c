package dev.tenon.runtime.vector;

/** A function of one float. */
enum Curve {
    ABS,
    NEG,
    SQUARE,
    SQRT,
    RSQRT,
    RELU,
    RELU6,
    RELU_N1_TO_1,
    RELU_0_TO_1,
    LEAKY_RELU,
    HARD_SWISH,
    EXP,
    ELU,
    TANH,
    LOGISTIC,
    SWISH,
    GELU,
    GELU_BY_TANH,
    LOG,
    SIN,
    COS,
    FLOOR,
    CEIL,
    ROUND,
    SIGN;

    /** The approximate GELU is x * logistic(x * (LINEAR + CUBIC * x^2)). */
    static final float GELU_LINEAR = (float) Math.sqrt(8 / Math.PI);

    static final float GELU_CUBIC = GELU_LINEAR * 0.044715f;

    // The normal distribution's tail beyond x is exp(-x^2 / 2) times a polynomial in 1 / (1 + TAIL_SCALE * x), to
    // within 7.5e-8 (Abramowitz and Stegun, 7.1.26).
    static final float TAIL_SCALE = (float) (0.3275911 / Math.sqrt(2));
    static final float TAIL_1 = (float) (0.254829592 / 2);
    static final float TAIL_2 = (float) (-0.284496736 / 2);
    static final float TAIL_3 = (float) (1.421413741 / 2);
    static final float TAIL_4 = (float) (-1.453152027 / 2);
    static final float TAIL_5 = (float) (1.061405429 / 2);

    /** Maps a range of {@code x} to the same range of {@code y}. Only {@link #LEAKY_RELU} has a slope. */
    void apply(float[] x, float[] y, int from, int to, float slope) {
        if (Runs.fillVector(to - from) && CurveLanes.apply(this, x, y, from, to, slope)) return;
        for (int i = from; i < to; i++) y[i] = at(x[i], slope);
    }

    /** For a curve without a slope. */
    void applyInPlace(float[] y, int from, int to) {
        int whole = Runs.fillVector(to - from) ? from + FoldLanes.whole(to - from) : from;
        apply(y, y, from, whole, 0);
        apply(y, y, whole, to, 0);
    }

    private float at(float x, float slope) {
        return switch (this) {
            case ABS -> Math.abs(x);
            case NEG -> -x;
            case SQUARE -> x * x;
            case SQRT -> (float) Math.sqrt(x);
            case RSQRT -> 1 / (float) Math.sqrt(x);
            case RELU -> Math.max(x, 0);
            case RELU6 -> Math.clamp(x, 0f, 6f);
            case RELU_N1_TO_1 -> Math.clamp(x, -1f, 1f);
            case RELU_0_TO_1 -> Math.clamp(x, 0f, 1f);
            case LEAKY_RELU -> x > 0 ? x : slope * x;
            case HARD_SWISH -> x * (Math.clamp(x + 3, 0f, 6f) / 6);
            case EXP -> (float) Math.exp(x);
            case ELU -> x < 0 ? (float) Math.expm1(x) : x;
            case TANH -> (float) Math.tanh(x);
            case LOGISTIC -> logistic(x);
            case SWISH -> x * logistic(x);
            case GELU -> x * normalBelow(x);
            case GELU_BY_TANH -> x * logistic(x * (GELU_LINEAR + GELU_CUBIC * x * x));
            case LOG -> (float) Math.log(x);
            case SIN -> (float) Math.sin(x);
            case COS -> (float) Math.cos(x);
            case FLOOR -> (float) Math.floor(x);
            case CEIL -> (float) Math.ceil(x);
            case SIGN -> Math.signum(x);
            case ROUND -> (float) Math.rint(x);
        };
    }

    private static float logistic(float x) {
        return (float) (1 / (1 + Math.exp(-x)));
    }

    private static float normalBelow(float x) {
        float t = 1 / (1 + TAIL_SCALE * Math.abs(x));
        float tail = ((((TAIL_5 * t + TAIL_4) * t + TAIL_3) * t + TAIL_2) * t + TAIL_1) * t;
        tail *= (float) Math.exp(x * x / -2);
        return x < 0 ? tail : 1 - tail;
    }
}
