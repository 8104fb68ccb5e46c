package dev.tenon.stablehlo.text;

import static dev.tenon.stablehlo.attr.HloAttrs.*;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.ir.text.OpParser;
import dev.tenon.ir.text.OpPrinter;
import dev.tenon.ir.text.Piece;
import dev.tenon.ir.text.ValueName;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The pieces that show several attributes at once. */
enum HloPiece implements Piece {
    /** {@code [0:4, 1:9:2]} */
    RANGES {
        @Override
        public void parse(OpParser parser, List<ValueName> operands, Map<String, Attribute> entries) {
            Lexer lexer = parser.lexer();
            List<long[]> ranges = lexer.list("[", () -> range(lexer), "]");
            for (int i = 0; i < shows().size(); i++) {
                int column = i;
                long[] values =
                        ranges.stream().mapToLong(range -> range[column]).toArray();
                entries.put(shows().get(i).name(), Attribute.DenseArray.of(DType.I64, values));
            }
        }

        private static long[] range(Lexer lexer) {
            long start = lexer.integer(DType.I64);
            lexer.expect(":");
            return new long[] {start, lexer.integer(DType.I64), lexer.accept(":") ? lexer.integer(DType.I64) : 1};
        }

        @Override
        public @Nullable String spell(OpPrinter out, Operation op) {
            if (!isIn(op, Notation.Plain.INTEGERS)) return null;
            long[] starts = op.get(START_INDICES);
            long[] limits = op.get(LIMIT_INDICES);
            long[] strides = op.get(STRIDES);
            if (limits.length != starts.length || strides.length != starts.length) return null;
            StringJoiner text = new StringJoiner(", ", " [", "]");
            for (int i = 0; i < starts.length; i++)
                text.add(starts[i] + ":" + limits[i] + (strides[i] == 1 ? "" : ":" + strides[i]));
            return text.toString();
        }

        @Override
        public List<Attr<?>> shows() {
            return List.of(START_INDICES, LIMIT_INDICES, STRIDES);
        }
    },
    /** {@code , format = e5m10} */
    FLOAT_FORMAT {
        @Override
        public void parse(OpParser parser, List<ValueName> operands, Map<String, Attribute> entries) {
            Lexer lexer = parser.lexer();
            lexer.expectWords(", format =");
            lexer.expect("e");
            entries.put(EXPONENT_BITS.name(), bits(lexer));
            lexer.expect("m");
            entries.put(MANTISSA_BITS.name(), bits(lexer));
        }

        private static Attribute bits(Lexer lexer) {
            return new Attribute.Int(lexer.natural("a number of bits", Integer.MAX_VALUE), DType.I32);
        }

        @Override
        public @Nullable String spell(OpPrinter out, Operation op) {
            if (!isIn(op, Notation.Plain.I32) || op.get(EXPONENT_BITS) < 0 || op.get(MANTISSA_BITS) < 0) return null;
            return ", format = e" + op.get(EXPONENT_BITS) + "m" + op.get(MANTISSA_BITS);
        }

        @Override
        public List<Attr<?>> shows() {
            return List.of(EXPONENT_BITS, MANTISSA_BITS);
        }
    };

    /** Whether the op has all of this piece's attributes, and of this kind. */
    boolean isIn(Operation op, Notation kind) {
        for (Attr<?> attr : shows()) {
            Attribute value = op.attributes().find(attr.name());
            if (value == null || kind.spell(value) == null) return false;
        }
        return true;
    }
}
