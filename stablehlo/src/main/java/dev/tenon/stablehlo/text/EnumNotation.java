package dev.tenon.stablehlo.text;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.support.Texts;
import dev.tenon.ir.text.AttributeParser;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A constant of an enumeration, by its name alone. */
enum EnumNotation implements Notation {
    DIRECTION(HloEnum.Direction.values()),
    COMPARE_TYPE(HloEnum.CompareType.values()),
    PRECISION(HloEnum.Precision.values()),
    FFT_TYPE(HloEnum.FftType.values()),
    TRANSPOSE(HloEnum.Transpose.values()),
    RNG_ALGORITHM(HloEnum.RngAlgorithm.values()),
    RNG_DISTRIBUTION(HloEnum.RngDistribution.values());

    @SuppressWarnings("ImmutableEnumChecker") // made by List.of
    private final List<HloEnum> constants;

    EnumNotation(HloEnum[] constants) {
        this.constants = List.of(constants);
    }

    String mnemonic() {
        return constants.getFirst().mnemonic();
    }

    HloEnum parse(Lexer lexer) {
        for (HloEnum constant : constants) if (lexer.acceptWord(constant.toString())) return constant;
        throw lexer.expected("one of " + Texts.join(constants));
    }

    @Override
    public Attribute parse(AttributeParser parser) {
        return parser.lexer().peek() == '#' ? parser.attribute() : parse(parser.lexer());
    }

    @Override
    public @Nullable String spell(Attribute attribute) {
        return attribute instanceof HloEnum constant && constants.contains(constant) ? constant.toString() : null;
    }
}
