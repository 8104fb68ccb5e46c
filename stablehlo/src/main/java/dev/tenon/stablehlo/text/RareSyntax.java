package dev.tenon.stablehlo.text;

import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.Block;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Bytes;
import dev.tenon.ir.DType;
import dev.tenon.ir.FunctionType;
import dev.tenon.ir.Location;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.Type;
import dev.tenon.ir.Value;
import dev.tenon.ir.text.Lexer;
import dev.tenon.ir.text.Notation;
import dev.tenon.ir.text.OpParser;
import dev.tenon.ir.text.OpSyntax;
import dev.tenon.ir.text.TypeFormat;
import dev.tenon.ir.text.ValueName;
import dev.tenon.stablehlo.attr.HloAttrs;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Syntax that is read but never printed, since few readers know it and all take the generic form. */
enum RareSyntax implements OpSyntax {
    /** {@code (%x) inits (%start) dimension = 0 {...} : type} */
    SCAN {
        @Override
        public Operation parse(OpParser parser, OpDef def, Location location) {
            Lexer lexer = parser.lexer();
            List<ValueName> uses = lexer.list("(", parser::use, ")");
            int inputs = uses.size();
            lexer.expectWords("inits");
            uses.addAll(lexer.list("(", parser::use, ")"));
            int carried = uses.size() - inputs;
            lexer.expectWords("dimension =");
            Map<String, Attribute> entries = new HashMap<>();
            entries.put(HloAttrs.DIMENSION.name(), Notation.Plain.I64.parse(parser.attributes()));
            if (lexer.acceptWord("attributes")) parser.attributes().addOptionalDictionary(entries);
            List<Block> body = parser.region(def);
            lexer.expect(":");
            FunctionType type = parser.types().function();
            entries.put("operandSegmentSizes", Attribute.DenseArray.of(DType.I32, inputs, carried));
            entries.put(
                    "resultSegmentSizes",
                    Attribute.DenseArray.of(DType.I32, type.results().size() - carried, carried));
            Operation op = parser.build(def, location, uses, type, entries);
            body.forEach(op.addRegion()::add);
            return op;
        }
    },
    /** {@code %x, dense<1.0> : tensor<f32>, tolerance = 0.1} */
    CHECK_CONSTANT {
        @Override
        public Operation parse(OpParser parser, OpDef def, Location location) {
            Value operand = parser.resolve(parser.use());
            parser.lexer().expect(",");
            Map<String, Attribute> entries = new HashMap<>();
            entries.put(OpDef.VALUE.name(), parser.attributes().attribute());
            settings(parser, entries);
            return new Operation(def, location, List.of(operand), List.of(), Attributes.of(entries));
        }
    },
    /** {@code %x, %y, max_ulp_difference = 3 : tensor<f32>}, with one type for all operands or one for each. */
    CHECK {
        @Override
        public Operation parse(OpParser parser, OpDef def, Location location) {
            List<ValueName> uses = parser.uses();
            Map<String, Attribute> entries = new HashMap<>();
            settings(parser, entries);
            parser.lexer().expect(":");
            parser.attributes().addOptionalDictionary(entries);
            List<Type> types = parser.lexer().separated(parser.types()::type);
            if (types.size() == 1) types = Collections.nCopies(uses.size(), types.getFirst());
            return parser.build(def, location, uses, new FunctionType(types, List.of()), entries);
        }
    },
    /** Shardy's {@code @name = <["x"=2]>}, which JAX emits even for one device. */
    MESH {
        @Override
        public Operation parse(OpParser parser, OpDef def, Location location) {
            Map<String, Attribute> entries = new HashMap<>();
            entries.put(Builtin.SYM_NAME.name(), Bytes.of(parser.lexer().symbol()));
            parser.lexer().expect("=");
            entries.put("mesh", parser.attributes().bodyOf("#sdy.mesh"));
            parser.attributes().addOptionalDictionary(entries);
            return new Operation(def, location, List.of(), List.of(), Attributes.of(entries));
        }
    },
    /** Shardy's {@code %x <@mesh, [{"x"}]> : tensor<8xf32>} */
    SHARDING {
        @Override
        public Operation parse(OpParser parser, OpDef def, Location location) {
            List<ValueName> uses = List.of(parser.use());
            Map<String, Attribute> entries = new HashMap<>();
            entries.put("sharding", parser.attributes().bodyOf("#sdy.sharding"));
            parser.attributes().addOptionalDictionary(entries);
            parser.lexer().expect(":");
            return parser.build(def, location, uses, TypeFormat.Plain.SAME.parse(parser, 1), entries);
        }
    };

    /** A check's tolerances, and its dictionary. */
    private static void settings(OpParser parser, Map<String, Attribute> entries) {
        Lexer lexer = parser.lexer();
        if (lexer.acceptWords(", tolerance =")) {
            entries.put("tolerance", new Attribute.Real(lexer.real(), DType.F64));
            lexer.acceptWords(": f64");
        }
        for (String name : List.of("max_ulp_difference", "min_ulp_difference"))
            if (lexer.acceptWords(", " + name + " ="))
                entries.put(name, new Attribute.Int(lexer.integer(DType.U64), DType.U64));
        parser.attributes().addOptionalDictionary(entries);
    }
}
