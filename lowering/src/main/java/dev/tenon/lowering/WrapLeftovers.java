package dev.tenon.lowering;

import dev.tenon.ir.Attributes;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.lite.ops.Tfl;
import java.util.Set;
import java.util.TreeSet;

/** Turns the ops that no rule could lower into custom operators, by the first allowed way that takes each. */
record WrapLeftovers(Set<Escape> allowed) implements Pass {
    @Override
    public String name() {
        return "tf-to-custom";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        for (Escape escape : Escape.values()) {
            if (!allowed.contains(escape)) continue;
            Set<String> codes = new TreeSet<>();
            for (Operation op : module.walk()) {
                Attributes attributes = escape.wrap(op);
                if (attributes == null) continue;
                Operation custom = new Operation(
                        Tfl.CUSTOM, op.location(), op.operands(), Operation.typesOf(op.results()), attributes);
                op.replaceWith(op.block().insert(custom, op).results());
                codes.add(attributes.get(Tfl.CUSTOM_CODE));
            }
            if (!codes.isEmpty()) context.warn(escape.warning(codes));
        }
    }
}
