package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Tensor;
import java.util.List;

/** The attributes of the {@code stablehlo} and {@code chlo} ops. */
public final class HloAttrs {
    public static final Attr<List<Integer>> BROADCAST_DIMENSIONS = Attr.axes("broadcast_dimensions");
    public static final Attr<List<Integer>> DIMENSIONS = Attr.axes("dimensions");
    public static final Attr<List<Integer>> PERMUTATION = Attr.axes("permutation");
    public static final Attr<long[]> BROADCAST_SIZES = Attr.sizes("broadcast_sizes");
    public static final Attr<long[]> START_INDICES = Attr.sizes("start_indices");
    public static final Attr<long[]> LIMIT_INDICES = Attr.sizes("limit_indices");
    public static final Attr<long[]> STRIDES = Attr.sizes("strides");
    public static final Attr<long[]> SLICE_SIZES = Attr.sizes("slice_sizes");
    public static final Attr<long[]> EDGE_PADDING_LOW = Attr.sizes("edge_padding_low");
    public static final Attr<long[]> EDGE_PADDING_HIGH = Attr.sizes("edge_padding_high");
    public static final Attr<long[]> INTERIOR_PADDING = Attr.sizes("interior_padding");
    public static final Attr<long[]> FFT_LENGTH = Attr.sizes("fft_length");
    public static final Attr<long[]> WINDOW_DIMENSIONS = Attr.sizes("window_dimensions");
    public static final Attr<long[]> WINDOW_STRIDES = Attr.sizes("window_strides");
    public static final Attr<long[]> BASE_DILATIONS = Attr.sizes("base_dilations");
    public static final Attr<long[]> WINDOW_DILATIONS = Attr.sizes("window_dilations");
    public static final Attr<long[]> LHS_DILATION = Attr.sizes("lhs_dilation");
    public static final Attr<long[]> RHS_DILATION = Attr.sizes("rhs_dilation");
    public static final Attr<long[]> WINDOW_REVERSAL = Attr.sizes("window_reversal");
    public static final Attr<Long> DIMENSION = Attr.i64("dimension");
    public static final Attr<Long> DIM = Attr.i64("dim");
    public static final Attr<Long> IOTA_DIMENSION = Attr.i64("iota_dimension");
    public static final Attr<Long> FEATURE_INDEX = Attr.i64("feature_index");
    public static final Attr<Long> FEATURE_GROUP_COUNT = Attr.i64("feature_group_count");
    public static final Attr<Long> BATCH_GROUP_COUNT = Attr.i64("batch_group_count");
    public static final Attr<Long> K = Attr.i64("k");
    public static final Attr<Integer> INDEX = Attr.i32("index");
    public static final Attr<Integer> EXPONENT_BITS = Attr.i32("exponent_bits");
    public static final Attr<Integer> MANTISSA_BITS = Attr.i32("mantissa_bits");
    public static final Attr<Float> EPSILON = Attr.f32("epsilon");
    public static final Attr<Boolean> INDICES_ARE_SORTED =
            Attr.bool("indices_are_sorted").orElse(false);
    public static final Attr<Boolean> UNIQUE_INDICES =
            Attr.bool("unique_indices").orElse(false);
    public static final Attr<Boolean> IS_STABLE = Attr.bool("is_stable").orElse(false);
    public static final Attr<Boolean> LOWER = Attr.bool("lower").orElse(false);
    public static final Attr<Boolean> LEFT_SIDE = Attr.bool("left_side").orElse(false);
    public static final Attr<Boolean> UNIT_DIAGONAL = Attr.bool("unit_diagonal").orElse(false);
    public static final Attr<Boolean> HAS_SIDE_EFFECT =
            Attr.bool("has_side_effect").orElse(false);
    public static final Attr<String> CALL_TARGET_NAME = Attr.string("call_target_name");
    public static final Attr<String> NAME = Attr.string("name");
    public static final Attr<String> EINSUM_CONFIG = Attr.string("einsum_config");
    public static final Attr<String> DECOMPOSITION = Attr.symbol("decomposition");

    /** A row of low and high for each axis. */
    public static final Attr<Tensor> PADDING = Attr.plain("padding", Tensor.class);

    public static final Attr<Attribute.Dict> COMPOSITE_ATTRIBUTES =
            Attr.plain("composite_attributes", Attribute.Dict.class);
    public static final Attr<DotAxes> DOT_AXES = Attr.plain("dot_dimension_numbers", DotAxes.class);
    public static final Attr<ConvAxes> CONV_AXES = Attr.plain("dimension_numbers", ConvAxes.class);
    public static final Attr<GatherAxes> GATHER_AXES = Attr.plain("dimension_numbers", GatherAxes.class);
    public static final Attr<ScatterAxes> SCATTER_AXES = Attr.plain("scatter_dimension_numbers", ScatterAxes.class);
    public static final Attr<HloEnum.Direction> DIRECTION = Attr.plain("comparison_direction", HloEnum.Direction.class);
    public static final Attr<HloEnum.CompareType> COMPARE_TYPE = Attr.plain("compare_type", HloEnum.CompareType.class);
    public static final Attr<HloEnum.FftType> FFT_TYPE = Attr.plain("fft_type", HloEnum.FftType.class);
    public static final Attr<HloEnum.Transpose> TRANSPOSE_A = Attr.plain("transpose_a", HloEnum.Transpose.class);
    public static final Attr<HloEnum.RngAlgorithm> RNG_ALGORITHM =
            Attr.plain("rng_algorithm", HloEnum.RngAlgorithm.class);
    public static final Attr<HloEnum.RngDistribution> RNG_DISTRIBUTION =
            Attr.plain("rng_distribution", HloEnum.RngDistribution.class);
    public static final Attr<List<HloEnum.Precision>> PRECISION =
            Attr.plain("precision_config", HloEnum.Precision.class).list().orElse(List.of());

    private HloAttrs() {}
}
