package dev.tenon.stablehlo.bytecode;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.bytecode.Decoder;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.List;

/** The enumerations, with their codes in {@code vhlo} and in {@code stablehlo}. Constants are stored by position. */
enum Enums {
    DIRECTION(3, 2, HloEnum.Direction.values()),
    COMPARE_TYPE(4, 3, HloEnum.CompareType.values()),
    FFT_TYPE(7, 6, HloEnum.FftType.values()),
    PRECISION(11, 8, HloEnum.Precision.values()),
    RNG_ALGORITHM(12, 9, HloEnum.RngAlgorithm.values()),
    RNG_DISTRIBUTION(13, 10, HloEnum.RngDistribution.values()),
    TRANSPOSE(16, 12, HloEnum.Transpose.values()),
    ACCURACY_MODE(19, 16, mode("DEFAULT"), mode("HIGHEST"), mode("TOLERANCE"));

    final int vhloCode;
    final int hloCode;

    @SuppressWarnings("ImmutableEnumChecker") // made by List.of
    final List<Attribute> constants;

    Enums(int vhloCode, int hloCode, Attribute... constants) {
        this.vhloCode = vhloCode;
        this.hloCode = hloCode;
        this.constants = List.of(constants);
    }

    private static Attribute mode(String name) {
        return new Attribute.Opaque("#stablehlo.result_accuracy_mode<" + name + ">");
    }

    /** The number of the first constant. */
    int first() {
        return this == RNG_DISTRIBUTION ? 1 : 0;
    }

    Attribute read(Decoder in) {
        return in.item(constants, in.varint() - first(), "constant");
    }
}
