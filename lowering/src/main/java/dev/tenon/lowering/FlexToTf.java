package dev.tenon.lowering;

import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Operation;
import dev.tenon.ir.pass.Pass;
import dev.tenon.ir.pass.PassContext;
import dev.tenon.ir.support.Texts;
import dev.tenon.lite.file.CustomOptions;
import dev.tenon.lite.ops.Tfl;
import dev.tenon.tensorflow.io.SingleNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Turns each Flex operator back into the TensorFlow op whose node it holds. */
final class FlexToTf implements Pass {
    private static final String PREFIX = "Flex";

    @Override
    public String name() {
        return "tfl-lift-tflite-flex-ops";
    }

    @Override
    public void run(IrModule module, PassContext context) {
        Map<Operation, Operation> nodes = new LinkedHashMap<>();
        for (Operation op : module.walk())
            if (op.is(Tfl.CUSTOM) && op.get(Tfl.CUSTOM_CODE).startsWith(PREFIX)) nodes.put(op, nodeOf(op));
        nodes.forEach((op, node) -> {
            Operation lifted = new Operation(
                    node.def(), op.location(), op.operands(), Operation.typesOf(op.results()), node.attributes());
            op.replaceWith(op.block().insert(lifted, op).results());
        });
    }

    private static Operation nodeOf(Operation op) {
        String name = op.get(Tfl.CUSTOM_CODE).substring(PREFIX.length());
        byte[] node = CustomOptions.nodeOfFlexOp(op.get(Tfl.CUSTOM_OPTION));
        if (node == null) throw Diagnostic.invalid(op, "its options are not an op's name and a NodeDef");
        IrModule imported;
        try {
            imported = SingleNode.importModule(node, op.operands(), op.resultCount(), new PassContext(Set.of(), false));
        } catch (InvalidOpException e) {
            throw e.at(op);
        } catch (Diagnostic e) {
            throw Diagnostic.invalid(
                    op, "its node cannot be read: " + e.details().getFirst().why());
        }
        return imported.walk().stream()
                .filter(each -> each.name().equals("tf." + name))
                .findFirst()
                .orElseThrow(() -> Diagnostic.invalid(op, "the node in its options is not a " + Texts.quote(name)));
    }
}
