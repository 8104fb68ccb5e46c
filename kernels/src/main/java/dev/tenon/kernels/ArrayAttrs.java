package dev.tenon.kernels;

import dev.tenon.ir.Attr;
import java.util.List;

/** The attributes of ops that move elements about. They have the same names in every dialect. */
public final class ArrayAttrs {
    public static final Attr<Integer> AXIS = Attr.i32("axis").orElse(0);
    public static final Attr<Integer> BATCH_DIMS = Attr.i32("batch_dims").orElse(0);
    public static final Attr<List<Long>> SQUEEZE_DIMS =
            Attr.i64("squeeze_dims").list().orElse(List.of());
    public static final Attr<Integer> BEGIN_MASK = Attr.i32("begin_mask").orElse(0);
    public static final Attr<Integer> END_MASK = Attr.i32("end_mask").orElse(0);
    public static final Attr<Integer> ELLIPSIS_MASK = Attr.i32("ellipsis_mask").orElse(0);
    public static final Attr<Integer> NEW_AXIS_MASK = Attr.i32("new_axis_mask").orElse(0);
    public static final Attr<Integer> SHRINK_AXIS_MASK =
            Attr.i32("shrink_axis_mask").orElse(0);
    public static final Attr<Integer> ONE_HOT_AXIS = AXIS.orElse(-1);
    public static final Attr<Integer> BLOCK_SIZE = Attr.i32("block_size");
    public static final Attr<Integer> SEQ_DIM = Attr.i32("seq_dim");
    public static final Attr<Integer> BATCH_DIM = Attr.i32("batch_dim").orElse(0);
    public static final Attr<List<Float>> BOUNDARIES = Attr.f32("boundaries").list();
    public static final Attr<Mirror> MODE = Attr.enumeration("mode", Mirror.class);

    /** Where a mirror stands: on the edge element, or beyond it. In the order of the schema's {@code MirrorPadMode}. */
    public enum Mirror {
        REFLECT,
        SYMMETRIC
    }

    private ArrayAttrs() {}
}
