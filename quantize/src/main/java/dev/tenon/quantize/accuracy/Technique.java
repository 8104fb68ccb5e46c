package dev.tenon.quantize.accuracy;

/** What {@link FitWeights} tries. Each can be switched off by its name. */
public enum Technique {
    CORRECT_BIAS("correct-bias"),
    FIT_ROUNDING("fit-rounding"),
    SEARCH_SCALES("search-scales");

    private final String ruleName;

    Technique(String ruleName) {
        this.ruleName = ruleName;
    }

    public String ruleName() {
        return ruleName;
    }
}
