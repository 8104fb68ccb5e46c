package dev.tenon.tensorflow.device;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Func;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Region;
import dev.tenon.ir.Value;
import dev.tenon.tensorflow.graph.Construct;
import dev.tenon.tensorflow.graph.Functions;
import dev.tenon.tensorflow.ops.TfControl;
import dev.tenon.tensorflow.ops.TfDevice;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A view of an op that runs blocks and does nothing else: a call, a branch or a loop, with functions or regions. A loop's
 * first block is its condition.
 *
 * @param functions empty if the blocks are the op's regions
 * @param firstInput the position of the first operand that the blocks take as an argument
 */
record Nest(Operation op, List<Func> functions, int firstInput, boolean isLoop) {

    private static final Set<OpDef> WITH_REGIONS = Set.of(
            TfControl.IF_REGION, TfControl.CASE_REGION, TfControl.WHILE_REGION, TfDevice.LAUNCH, TfDevice.CLUSTER);

    /** Null for any other op, and for one whose blocks do not fit its operands and results. */
    static @Nullable Nest of(Operation op, Functions module) {
        Nest nest = unchecked(op, module);
        return nest != null && nest.fits() ? nest : null;
    }

    private static @Nullable Nest unchecked(Operation op, Functions module) {
        if (WITH_REGIONS.contains(op.def())) {
            boolean isLoop = op.is(TfControl.WHILE_REGION);
            return new Nest(op, List.of(), isLoop ? 0 : op.operandCount(), isLoop);
        }
        Construct construct = Construct.ofFunctional(op);
        Attr<String> callee = TfDevice.CALLS.get(op.def());
        List<String> names =
                construct != null ? construct.functions(op) : callee != null ? List.of(op.get(callee)) : List.of();
        if (names.isEmpty() || !names.stream().allMatch(module::has)) return null;
        List<Func> functions = names.stream().map(name -> module.get(name, op)).toList();
        return new Nest(op, functions, construct == null ? 0 : construct.firstArgument(), construct == Construct.WHILE);
    }

    private boolean fits() {
        List<Region> regions = regions();
        if (firstInput > op.operandCount() || regions.isEmpty()) return false;
        if (isLoop && (regions.size() != 2 || op.resultCount() != op.operandCount())) return false;
        for (int i = 0; i < regions.size(); i++) {
            List<Block> blocks = regions.get(i).blocks();
            if (blocks.size() != 1
                    || blocks.getFirst().arguments().size() != op.operandCount() - firstInput
                    || blocks.getFirst().terminator().operandCount() != (isCondition(i) ? 1 : op.resultCount()))
                return false;
        }
        return true;
    }

    private List<Region> regions() {
        if (functions.isEmpty()) return op.regions();
        return functions.stream()
                .flatMap(function -> function.op().regions().stream())
                .toList();
    }

    List<Block> blocks() {
        return regions().stream().map(Region::entry).toList();
    }

    boolean isCondition(int block) {
        return isLoop && block == 0;
    }

    List<Value> inputs() {
        return op.operands().subList(firstInput, op.operandCount());
    }

    /** The op's attributes, with these functions for its own. */
    Attributes calling(List<String> names) {
        if (names.isEmpty()) return op.attributes();
        Construct construct = Construct.ofFunctional(op);
        return construct != null
                ? construct.withFunctions(op.attributes(), names)
                : op.attributes().with(Objects.requireNonNull(TfDevice.CALLS.get(op.def())), names.getFirst());
    }
}
