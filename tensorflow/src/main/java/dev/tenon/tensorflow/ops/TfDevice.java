package dev.tenon.tensorflow.ops;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Dialect;
import dev.tenon.ir.Inference;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Trait;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.support.Texts;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The {@code tf_device} dialect: groups of {@code tf} ops that run on one device, as one unit, or once per replica. */
public final class TfDevice {
    public static final Dialect DIALECT = new Dialect("tf_device");

    /** Where an op runs, on a {@code tf} op as on a launch. Empty leaves the choice to TensorFlow. */
    public static final Attr<String> DEVICE = Attr.string("device").orElse("");

    public static final Attr<String> FUNC = Attr.symbol("func");

    public static final Attr<String> HOST = Attr.string("host");
    public static final Attr<String> KEY = Attr.string("key");
    public static final Attr<String> DST_HOST = Attr.string("dst_host");
    public static final Attr<String> SRC_HOST = Attr.string("src_host");

    public static final OpDef RETURN = op("return", "Gives a region's results.", Semantics.UNKNOWN, Trait.TERMINATOR);
    public static final OpDef LAUNCH =
            op("launch", "Runs a region on a device.", new Regions(false, DEVICE), Trait.EFFECTS_OF_REGIONS);
    public static final OpDef CLUSTER =
            op("cluster", "Groups ops that are compiled together.", new Regions(false), Trait.EFFECTS_OF_REGIONS);
    public static final OpDef PARALLEL_EXECUTE = op(
            "parallel_execute",
            "Runs regions at the same time, and gives the results of each in turn.",
            new Regions(true),
            Trait.EFFECTS_OF_REGIONS);
    public static final OpDef REPLICATE =
            op("replicate", "Runs a region once for each replica.", Replicate.SEMANTICS, Trait.EFFECTS_OF_REGIONS);
    public static final OpDef LAUNCH_FUNC = op("launch_func", "Calls a function on a device.", needs(DEVICE, FUNC));
    public static final OpDef CLUSTER_FUNC =
            op("cluster_func", "Calls a function that is compiled as one unit.", needs(FUNC));
    public static final OpDef REMOTE_RUN =
            op("remote_run", "Calls a function on another host.", needs(HOST, Builtin.CALLEE));
    public static final OpDef SEND = op("send", "Sends a tensor to a host, under a key.", needs(KEY, DST_HOST));
    public static final OpDef RECEIVE =
            op("receive", "The tensor that a host has sent under a key.", needs(KEY, SRC_HOST));

    /** {@link TfCalls#PLAIN}, and the calls on a device. */
    public static final Map<OpDef, Attr<String>> CALLS = TfCalls.plainAnd(FUNC, LAUNCH_FUNC, CLUSTER_FUNC);

    private TfDevice() {}

    private static OpDef op(String name, String summary, Semantics semantics, Trait... traits) {
        return DIALECT.add(new OpDef("tf_device." + name, summary, semantics, traits));
    }

    /** A terminator, in no block yet. */
    public static Operation returning(Location location, List<Value> values) {
        return new Operation(RETURN, location, values, List.of(), Attributes.EMPTY);
    }

    private static Semantics needs(Attr<?>... attributes) {
        return op -> require(op, attributes);
    }

    private static void require(Inference op, Attr<?>... attributes) {
        for (Attr<?> attribute : attributes) {
            op.require(op.has(attribute), "attribute " + attribute + " is missing");
            op.get(attribute);
        }
    }

    /** The types that a region gives. It must be one block that ends with a {@link #RETURN}. */
    static List<Type> returned(Inference op, int region) {
        Block body = op.body(region);
        Operation owner = Objects.requireNonNull(body.parent());
        op.require(owner.regions().get(region).blocks().size() == 1, "a region must be a single block");
        op.require(body.terminator().is(RETURN), "a region must end with " + RETURN);
        return op.yields(region, Operation.typesOf(body.arguments()));
    }

    /** The results are what the regions give, one after the other. */
    private static final class Regions implements Semantics {
        private final boolean several;
        private final Attr<?>[] attributes;

        Regions(boolean several, Attr<?>... attributes) {
            this.several = several;
            this.attributes = attributes;
        }

        @Override
        public void infer(Inference op) {
            require(op, attributes);
            op.require(op.operandCount() == 0, "it takes no operands: its regions use values from outside");
            op.require(
                    several ? op.regionCount() > 0 : op.regionCount() == 1,
                    several ? "expected at least 1 region" : "expected 1 region");
            for (int i = 0; i < op.regionCount(); i++) {
                op.require(op.body(i).arguments().isEmpty(), "its regions take no arguments");
                returned(op, i).forEach(op::result);
            }
            requireAllDeclared(op);
        }
    }

    static void requireAllDeclared(Inference op) {
        int count = op.results().size();
        op.require(
                count == op.declaredCount(),
                "expected " + Texts.count(count, "result") + ", not " + op.declaredCount());
    }
}
