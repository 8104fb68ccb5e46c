package dev.tenon.stablehlo.semantics;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.ElementType;
import dev.tenon.ir.Inference;
import dev.tenon.ir.InvalidOpException;
import dev.tenon.ir.Semantics;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.TensorType;
import dev.tenon.ir.Type;
import dev.tenon.stablehlo.types.HloTypes;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The types of the ops that talk to other processes or to the host. None of them is evaluated. */
public enum Collective implements Semantics {
    ALL_GATHER,
    /** Combines each operand across processes, by a region. */
    REDUCE,
    REDUCE_SCATTER,
    ALL_TO_ALL,
    BROADCAST,
    PERMUTE,
    /** Takes a token, and gives tensors and a token. */
    RECEIVE,
    /** Takes tensors and a token, and gives a token. */
    SEND,
    /** The number of a process. */
    ID;

    private static final String BETWEEN_DEVICES = "1";
    private static final String TO_HOST = "2";
    private static final String FROM_HOST = "3";

    private static final Attr<Attribute> GROUPS = Attr.plain("replica_groups", Attribute.class);
    private static final Attr<Tensor> PAIRS = Attr.plain("source_target_pairs", Tensor.class);
    private static final Attr<Long> GATHER_AXIS = Attr.i64("all_gather_dim");
    private static final Attr<Long> SCATTER_AXIS = Attr.i64("scatter_dimension");
    private static final Attr<Long> SPLIT_AXIS = Attr.i64("split_dimension");
    private static final Attr<Long> CONCAT_AXIS = Attr.i64("concat_dimension");
    private static final Attr<Long> SPLIT_COUNT = Attr.i64("split_count");
    private static final Attr<Attribute> CHANNEL = Attr.plain("channel_handle", Attribute.class);
    private static final Attr<Boolean> HOST_TRANSFER =
            Attr.bool("is_host_transfer").orElse(false);
    private static final Attr<Attribute> GLOBAL_IDS = Attr.plain("use_global_device_ids", Attribute.class);
    private static final Attr<Attribute> DYNAMIC_ROOT = Attr.plain("has_dynamic_root", Attribute.class);

    @Override
    public void infer(Inference op) {
        switch (this) {
            case ID -> op.result(TensorType.of(DType.U32));
            case SEND -> {
                op.require(endsWithToken(Operands.types(op)), "the operands must be tensors, and then a token");
                verifyChannel(op, TO_HOST);
                op.result(HloTypes.TOKEN);
            }
            case RECEIVE -> {
                Operands.requireFit("the operands are", Operands.types(op), List.of(HloTypes.TOKEN));
                op.require(endsWithToken(op.declared()), "the results must be tensors, and then a token");
                verifyChannel(op, FROM_HOST);
            }
            case PERMUTE -> {
                verifyPairs(op, op.get(PAIRS));
                op.result(op.type(0));
            }
            default -> {
                if (op.get(GROUPS) instanceof Tensor groups) verifyGroups(op, groups);
                op.require(
                        !op.has(GLOBAL_IDS) || !channelField(op, "handle").matches("-.*|0?"),
                        "global device ids need a channel with a positive handle");
                int count = op.operandCount() - (op.has(DYNAMIC_ROOT) ? 1 : 0);
                op.require(count > 0, "it must have an operand");
                if (op.has(DYNAMIC_ROOT))
                    Operands.requireFit(
                            "the roots are", List.of(op.type(count)), List.of(TensorType.of(DType.I32, count)));
                for (int i = 0; i < count; i++) op.result(element(op, i), shape(op, i));
            }
        }
    }

    /** A number of the channel's handle as it is spelled, and empty if there is none. */
    private static String channelField(Inference op, String name) {
        if (!op.has(CHANNEL) || !(op.get(CHANNEL) instanceof Attribute.Opaque(String spelling))) return "";
        Matcher field = Pattern.compile("\\b" + name + "\\s*=\\s*(-?\\d+)").matcher(spelling);
        return field.find() ? field.group(1) : "";
    }

    /** Old programs leave the channel's type at 0. */
    private static void verifyChannel(Inference op, String ofHost) {
        String wanted = op.get(HOST_TRANSFER) ? ofHost : BETWEEN_DEVICES;
        op.require(
                List.of("", "0", wanted).contains(channelField(op, "type")),
                "the channel must have the type " + wanted);
        if (op.has(PAIRS) && op.get(PAIRS).size() > 0) verifyPairs(op, op.get(PAIRS));
    }

    private static boolean endsWithToken(List<Type> types) {
        return !types.isEmpty() && types.indexOf(HloTypes.TOKEN) == types.size() - 1;
    }

    private static void verifyPairs(Inference op, Tensor pairs) {
        op.require(pairs.rank() == 2 && pairs.shape().dim(1) == 2, "each pair must be a source and a target");
        long[] ids = pairs.longs();
        List<Set<Long>> seen = List.of(new HashSet<>(), new HashSet<>());
        for (int i = 0; i < ids.length; i++) {
            op.require(ids[i] >= 0, "a process cannot have a negative number");
            op.require(seen.get(i % 2).add(ids[i]), "a process is a source twice, or a target twice");
        }
    }

    /** Groups of unequal size are filled up with -1, where an op allows them. */
    private void verifyGroups(Inference op, Tensor groups) {
        op.require(groups.rank() == 2, "the replica groups must be a matrix");
        long[] ids = Arrays.stream(groups.longs())
                .filter(id -> id != -1 || this != REDUCE)
                .sorted()
                .toArray();
        for (int i = 0; i < ids.length; i++) {
            boolean fits = this == BROADCAST ? ids[i] >= 0 && (i == 0 || ids[i] > ids[i - 1]) : ids[i] == i;
            op.require(fits, "the replica groups must name each process once");
        }
        if (this == ALL_TO_ALL && groups.size() > 0)
            op.requireSame("the size of a group", groups.shape().dim(1), "the split count", op.get(SPLIT_COUNT));
    }

    private ElementType element(Inference op, int operand) {
        if (this != REDUCE && this != REDUCE_SCATTER) return op.element(operand);
        return ScalarRegion.verifyCombiner(op, 0, List.of(op.element(operand))).getFirst();
    }

    /** How many processes there are is not in the module, so only the declared type tells a gathered size. */
    private Shape shape(Inference op, int operand) {
        Shape shape = op.shape(operand);
        if (this == ALL_TO_ALL) return exchanged(op, shape);
        if (this != ALL_GATHER && this != REDUCE_SCATTER) return shape;
        int axis = axis(op, this == ALL_GATHER ? GATHER_AXIS : SCATTER_AXIS, shape);
        long before = shape.dim(axis), after = op.declared(operand).shape().dim(axis);
        long whole = this == ALL_GATHER ? after : before, part = this == ALL_GATHER ? before : after;
        if (whole != Shape.UNKNOWN && part != Shape.UNKNOWN && (part == 0 || whole % part != 0))
            throw new InvalidOpException("an axis of " + whole + " cannot be made of parts of " + part);
        return shape.withDim(axis, Shape.UNKNOWN);
    }

    private static Shape exchanged(Inference op, Shape shape) {
        long count = op.get(SPLIT_COUNT);
        op.require(count > 0, "the split count must be positive");
        int split = axis(op, SPLIT_AXIS, shape), concat = axis(op, CONCAT_AXIS, shape);
        long size = shape.dim(split);
        op.require(size == Shape.UNKNOWN || size % count == 0, "the split count must divide the split axis");
        Shape part = size == Shape.UNKNOWN ? shape : shape.withDim(split, size / count);
        return part.withDim(concat, part.dim(concat) * count);
    }

    private static int axis(Inference op, Attr<Long> attr, Shape shape) {
        long axis = op.get(attr);
        Operands.requireAxis(axis, shape);
        return (int) axis;
    }
}
