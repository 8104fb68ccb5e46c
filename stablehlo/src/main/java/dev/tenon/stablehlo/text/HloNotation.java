package dev.tenon.stablehlo.text;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.text.AttributeParser;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.stablehlo.attr.ConvAxes;
import dev.tenon.stablehlo.attr.DotAxes;
import dev.tenon.stablehlo.attr.HloEnum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The short forms of StableHLO's structured attributes. */
enum HloNotation implements Notation {
    /** {@code [DEFAULT, HIGH]} */
    PRECISIONS {
        @Override
        public Attribute parse(AttributeParser parser) {
            return new Attribute.Array(parser.lexer().list("[", () -> EnumNotation.PRECISION.parse(parser), "]"));
        }

        @Override
        public @Nullable String spell(Attribute attribute) {
            return attribute instanceof Attribute.Array(List<Attribute> items)
                            && items.stream().allMatch(HloEnum.Precision.class::isInstance)
                    ? items.toString()
                    : null;
        }
    },
    /** {@code batching_dims = [0] x [0], contracting_dims = [2] x [1]} */
    DOT {
        @Override
        public Attribute parse(AttributeParser parser) {
            Lexer lexer = parser.lexer();
            List<Integer> lhsBatch = List.of();
            List<Integer> rhsBatch = List.of();
            if (lexer.acceptWords("batching_dims =")) {
                lhsBatch = HloAttributeParser.axes(lexer);
                lexer.expect("x");
                rhsBatch = HloAttributeParser.axes(lexer);
                lexer.expect(",");
            }
            lexer.expectWords("contracting_dims =");
            List<Integer> lhsContracted = HloAttributeParser.axes(lexer);
            lexer.expect("x");
            return new DotAxes(lhsBatch, rhsBatch, lhsContracted, HloAttributeParser.axes(lexer));
        }

        @Override
        public @Nullable String spell(Attribute attribute) {
            if (!(attribute instanceof DotAxes axes)) return null;
            String contracted = "contracting_dims = " + axes.lhsContracted() + " x " + axes.rhsContracted();
            if (axes.lhsBatch().isEmpty() && axes.rhsBatch().isEmpty()) return contracted;
            return "batching_dims = " + axes.lhsBatch() + " x " + axes.rhsBatch() + ", " + contracted;
        }
    },
    /** {@code [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]} */
    CONV {
        @Override
        public Attribute parse(AttributeParser parser) {
            return HloAttributeParser.layouts(parser.lexer());
        }

        @Override
        public @Nullable String spell(Attribute attribute) {
            return attribute instanceof ConvAxes axes ? axes.layouts() : null;
        }
    },
    /** {@code <lhs_precision_type = tf32, ...>} */
    ALGORITHM {
        private static final String NAME = "#stablehlo.dot_algorithm";

        @Override
        public Attribute parse(AttributeParser parser) {
            return parser.bodyOf(NAME);
        }

        @Override
        public @Nullable String spell(Attribute attribute) {
            return attribute instanceof Attribute.Opaque(String text)
                            && text.startsWith(NAME + "<")
                            && text.endsWith(">")
                    ? text.substring(NAME.length())
                    : null;
        }
    }
}
