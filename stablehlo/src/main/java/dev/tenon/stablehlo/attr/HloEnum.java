package dev.tenon.stablehlo.attr;

import dev.tenon.ir.Attribute;

/** The enumerations of StableHLO. */
public sealed interface HloEnum extends Attribute.OfDialect {
    /** The word that names the enumeration in text. */
    String mnemonic();

    @Override
    default String spelling() {
        return "#stablehlo<" + mnemonic() + " " + this + ">";
    }

    enum Direction implements HloEnum {
        EQ,
        NE,
        GE,
        GT,
        LE,
        LT;

        @Override
        public String mnemonic() {
            return "comparison_direction";
        }
    }

    enum CompareType implements HloEnum {
        NOTYPE,
        FLOAT,
        TOTALORDER,
        SIGNED,
        UNSIGNED;

        @Override
        public String mnemonic() {
            return "comparison_type";
        }
    }

    enum Precision implements HloEnum {
        DEFAULT,
        HIGH,
        HIGHEST;

        @Override
        public String mnemonic() {
            return "precision";
        }
    }

    enum FftType implements HloEnum {
        FFT,
        IFFT,
        RFFT,
        IRFFT;

        @Override
        public String mnemonic() {
            return "fft_type";
        }
    }

    enum Transpose implements HloEnum {
        TRANSPOSE_INVALID,
        NO_TRANSPOSE,
        TRANSPOSE,
        ADJOINT;

        @Override
        public String mnemonic() {
            return "transpose";
        }
    }

    enum RngAlgorithm implements HloEnum {
        DEFAULT,
        THREE_FRY,
        PHILOX;

        @Override
        public String mnemonic() {
            return "rng_algorithm";
        }
    }

    enum RngDistribution implements HloEnum {
        UNIFORM,
        NORMAL;

        @Override
        public String mnemonic() {
            return "rng_distribution";
        }
    }
}
