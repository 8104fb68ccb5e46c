package dev.tenon.stablehlo.pass;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.rewrite.Match;
import dev.tenon.ir.rewrite.Outcome;
import dev.tenon.ir.rewrite.Rule;
import dev.tenon.stablehlo.attr.HloAttrs;
import dev.tenon.stablehlo.ops.Chlo;
import dev.tenon.stablehlo.ops.Hlo;
import dev.tenon.stablehlo.ops.HloControl;

/** A portable artifact cannot hold {@code chlo} ops, so front ends wrap them in composites or custom calls. */
public final class ChloCalls {
    static final Rule RECOMPOSE = Rule.of("recompose-chlo", HloControl.COMPOSITE, ChloCalls::ofComposite);

    private static final String LEGACY = "mhlo.";
    private static final Attr<Attribute.Dict> LEGACY_ATTRIBUTES = Attr.plain("mhlo.attributes", Attribute.Dict.class);
    private static final Attr<Boolean> LARGEST = Attr.bool("largest").orElse(true);

    private static final Attr<Long> LEGACY_VERSION = Attr.i64("mhlo.version");
    private static final String TOP_K = "mhlo.topk";

    private ChloCalls() {}

    /** Whether the op is one of those that every XLA takes as a custom call. */
    public static boolean canWrap(Operation op) {
        return op.is(Chlo.ERF) || op.is(Chlo.TAN) || op.is(Chlo.TOP_K);
    }

    public static void wrap(Operation op) {
        Attributes attributes = Attributes.EMPTY
                .with(
                        HloAttrs.CALL_TARGET_NAME,
                        op.is(Chlo.TOP_K) ? TOP_K : LEGACY + op.def().shortName())
                .with(LEGACY_ATTRIBUTES, new Attribute.Dict(op.attributes().toMap()))
                .with(LEGACY_VERSION, 1L);
        Operation call = new Operation(
                HloControl.CUSTOM_CALL, op.location(), op.operands(), Operation.typesOf(op.results()), attributes);
        op.replaceWith(op.block().insert(call, op).results());
    }

    static Outcome ofCustomCall(Match m) {
        String target = m.get(HloAttrs.CALL_TARGET_NAME);
        if (!target.startsWith(LEGACY)) return m.decline("");
        String name = target.equals(TOP_K) ? Chlo.TOP_K.name() : "chlo." + target.substring(LEGACY.length());
        return unwrap(m, name, LEGACY_ATTRIBUTES);
    }

    private static Outcome ofComposite(Match m) {
        return unwrap(m, m.get(HloAttrs.NAME), HloAttrs.COMPOSITE_ATTRIBUTES);
    }

    private static Outcome unwrap(Match m, String name, Attr<Attribute.Dict> holder) {
        OpDef def = Hlo.CHLO.find(name);
        Attributes attributes =
                m.root().has(holder) ? Attributes.of(m.get(holder).entries()) : Attributes.EMPTY;
        if (def == null || !attributes.get(LARGEST)) return m.decline("");
        return m.replaceWith(m.op(def, CustomCalls.argumentsOf(m.root()))
                .attributes(attributes.without(LARGEST.name()))
                .types(Operation.typesOf(m.root().results())));
    }
}
