package dev.tenon.quantize.repair;

/** The factor of one channel. Channels that must have the same factor are joined, and their {@link #root} has it. */
final class Gain {
    /** Keeps weights and biases far from the limits of a float. */
    private static final double MOST = 0x1p12;

    double factor = 1;

    private double least = 1 / MOST;
    private double most = MOST;
    private double proposal = Double.POSITIVE_INFINITY;
    private Gain parent = this;

    Gain root() {
        Gain root = this;
        while (root.parent != root) {
            root.parent = root.parent.parent;
            root = root.parent;
        }
        return root;
    }

    void join(Gain other) {
        other.limit(root().least, root().most);
        root().parent = other.root();
    }

    /** The interval must hold 1. */
    void limit(double low, double high) {
        Gain root = root();
        root.least = Math.max(root.least, low);
        root.most = Math.min(root.most, high);
    }

    boolean isFixed() {
        return least == most;
    }

    void set(double wanted) {
        factor = Math.clamp(wanted, least, most);
    }

    /** The least of the ratios that are proposed counts. */
    void propose(double ratio) {
        if (ratio > 0) proposal = Math.min(proposal, ratio);
    }

    /** The logarithm of the proposed ratio, or NaN if there is none. The proposal is then forgotten. */
    double takeProposal() {
        double taken = proposal;
        proposal = Double.POSITIVE_INFINITY;
        return Double.isFinite(taken) ? StrictMath.log(taken) : Double.NaN;
    }
}
