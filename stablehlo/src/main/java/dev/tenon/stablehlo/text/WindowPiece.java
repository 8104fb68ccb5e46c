package dev.tenon.stablehlo.text;

import static dev.tenon.stablehlo.attr.HloAttrs.*;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.DType;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Shape;
import dev.tenon.ir.Tensor;
import dev.tenon.ir.text.AttributeParser;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.ir.text.OpParser;
import dev.tenon.ir.text.OpPrinter;
import dev.tenon.ir.text.Piece;
import dev.tenon.ir.text.ValueName;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A convolution's {@code , window = {stride = [2], pad = [[0, 1]]}}, whose fields may come in any order. */
final class WindowPiece implements Piece {
    private static final List<Piece.Clause> FIELDS = List.of(
            new Piece.Clause("stride = ", WINDOW_STRIDES, Notation.Plain.INTEGERS, true),
            new Piece.Clause("pad = ", PADDING, Field.PAIRS, true),
            new Piece.Clause("lhs_dilate = ", LHS_DILATION, Notation.Plain.INTEGERS, true),
            new Piece.Clause("rhs_dilate = ", RHS_DILATION, Notation.Plain.INTEGERS, true),
            new Piece.Clause("reverse = ", WINDOW_REVERSAL, Field.FLAGS, true));

    @Override
    public void parse(OpParser parser, List<ValueName> operands, Map<String, Attribute> entries) {
        Lexer lexer = parser.lexer();
        lexer.expectWords(", window = {");
        while (!lexer.accept("}")) {
            Piece.Clause field = field(lexer, entries);
            entries.put(field.attr().name(), field.notation().parse(parser.attributes()));
            if (lexer.peek() != '}') lexer.expect(",");
        }
    }

    private static Piece.Clause field(Lexer lexer, Map<String, Attribute> entries) {
        for (Piece.Clause field : FIELDS)
            if (!entries.containsKey(field.attr().name()) && lexer.acceptWords(field.words())) return field;
        throw lexer.expected("stride, pad, lhs_dilate, rhs_dilate or reverse, each at most once");
    }

    @Override
    public @Nullable String spell(OpPrinter out, Operation op) {
        StringJoiner text = new StringJoiner(", ", ", window = {", "}");
        for (Piece field : FIELDS) {
            String spelled = field.spell(out, op);
            if (spelled == null) return null;
            if (!spelled.isEmpty()) text.add(spelled);
        }
        return text.toString();
    }

    @Override
    public List<Attr<?>> shows() {
        return FIELDS.stream().<Attr<?>>map(Piece.Clause::attr).toList();
    }

    private enum Field implements Notation {
        PAIRS {
            @Override
            public Attribute parse(AttributeParser parser) {
                Lexer lexer = parser.lexer();
                List<long[]> pairs = lexer.list("[", () -> pair(lexer), "]");
                long[] values = pairs.stream().flatMapToLong(Arrays::stream).toArray();
                return Tensor.ofLongs(DType.I64, Shape.of(pairs.size(), 2), values);
            }

            private static long[] pair(Lexer lexer) {
                int start = lexer.position();
                long[] pair = lexer.integers(DType.I64);
                if (pair.length != 2) throw lexer.error(start, "expected two numbers, the low and the high padding");
                return pair;
            }

            @Override
            public @Nullable String spell(Attribute attribute) {
                if (!(attribute instanceof Tensor pairs) || pairs.rank() != 2 || !pairs.isSmall()) return null;
                if (pairs.type().element() != DType.I64 || pairs.shape().dim(1) != 2) return null;
                long[] values = pairs.longs();
                StringJoiner text = new StringJoiner(", ", "[", "]");
                for (int i = 0; i < values.length; i += 2) text.add("[" + values[i] + ", " + values[i + 1] + "]");
                return text.toString();
            }
        },
        FLAGS {
            @Override
            public Attribute parse(AttributeParser parser) {
                return Attribute.DenseArray.of(DType.BOOL, parser.lexer().integers(DType.BOOL));
            }

            @Override
            public @Nullable String spell(Attribute attribute) {
                if (!(attribute instanceof Attribute.DenseArray(Tensor flags)) || flags.dtype() != DType.BOOL)
                    return null;
                return Arrays.stream(flags.longs())
                        .mapToObj(flag -> flag != 0)
                        .toList()
                        .toString();
            }
        }
    }
}
