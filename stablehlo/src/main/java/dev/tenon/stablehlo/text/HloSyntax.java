package dev.tenon.stablehlo.text;

import static dev.tenon.ir.text.Notation.Plain.*;
import static dev.tenon.ir.text.Piece.Operands.ARGUMENTS;
import static dev.tenon.ir.text.Piece.Operands.OPERANDS;
import static dev.tenon.ir.text.Piece.clause;
import static dev.tenon.ir.text.Piece.optional;
import static dev.tenon.ir.text.Piece.words;
import static dev.tenon.ir.text.TypeFormat.Plain.*;
import static dev.tenon.stablehlo.attr.HloAttrs.*;

import dev.tenon.ir.Attr;
import dev.tenon.ir.Attribute;
import dev.tenon.ir.Attributes;
import dev.tenon.ir.OpDef;
import dev.tenon.ir.Operation;
import dev.tenon.ir.text.AttributeParser;
import dev.tenon.ir.text.ConstantSyntax;
import dev.tenon.ir.text.OpFormat;
import dev.tenon.ir.text.OpSyntax;
import dev.tenon.ir.text.OperandsSyntax;
import dev.tenon.ir.text.Piece;
import dev.tenon.ir.text.Syntax;
import dev.tenon.ir.text.TypeFormat;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The usual syntax of each {@code stablehlo} and {@code chlo} op. Those not listed have only the generic form. */
final class HloSyntax implements Syntax {
    private static final Attr<Attribute> ALGORITHM = Attr.plain("algorithm", Attribute.class);

    private final Map<String, OpSyntax> ops = new HashMap<>();

    HloSyntax() {
        elementwise();
        arrays();
        products();
        control();
        chlo();
        others();
    }

    private void elementwise() {
        add("""
                abs add and atan2 cbrt ceil clamp convert cosine count_leading_zeros divide exponential
                exponential_minus_one floor imag log log_plus_one logistic maximum minimum multiply negate not or popcnt
                power real remainder round_nearest_afz round_nearest_even rsqrt shift_left shift_right_arithmetic
                shift_right_logical sign sine sqrt subtract tan tanh uniform_dequantize uniform_quantize xor""", SAME, OPERANDS);
        add("bitcast_convert is_finite", FUNCTION, OPERANDS);
        add("complex", HloTypeFormat.COMPLEX, OPERANDS);
        add("select", HloTypeFormat.SELECT, OPERANDS);
        add("reduce_precision", SAME, OPERANDS, HloPiece.FLOAT_FORMAT);
        add(
                "compare",
                FUNCTION,
                clause(" ", DIRECTION, EnumNotation.DIRECTION),
                words(","),
                OPERANDS,
                optional(", ", COMPARE_TYPE, EnumNotation.COMPARE_TYPE));
    }

    private void arrays() {
        ops.put("stablehlo.constant", ConstantSyntax.INSTANCE);
        add("reshape dynamic_reshape dynamic_update_slice dynamic_pad real_dynamic_slice", FUNCTION, OPERANDS);
        add("iota", SAME, clause(" dim = ", IOTA_DIMENSION, I64));
        add("dynamic_iota", FUNCTION, OPERANDS, clause(", dim = ", IOTA_DIMENSION, I64));
        add(
                "concatenate get_dimension_size set_dimension_size",
                FUNCTION,
                OPERANDS,
                clause(", dim = ", DIMENSION, I64));
        add("broadcast", FUNCTION, OPERANDS, integers("sizes", BROADCAST_SIZES));
        add("broadcast_in_dim dynamic_broadcast_in_dim", FUNCTION, OPERANDS, integers("dims", BROADCAST_DIMENSIONS));
        add("transpose", FUNCTION, OPERANDS, integers("dims", PERMUTATION));
        add("reverse", SAME, OPERANDS, integers("dims", DIMENSIONS));
        add("slice", FUNCTION, OPERANDS, HloPiece.RANGES);
        add("dynamic_slice", FUNCTION, OPERANDS, integers("sizes", SLICE_SIZES));
        add(
                "pad",
                FUNCTION,
                OPERANDS,
                integers("low", EDGE_PADDING_LOW),
                integers("high", EDGE_PADDING_HIGH),
                integers("interior", INTERIOR_PADDING));
    }

    private void products() {
        Piece precision = optional(", precision = ", PRECISION, HloNotation.PRECISIONS);
        add("dot", FUNCTION, OPERANDS, precision);
        add(
                "dot_general",
                FUNCTION,
                OPERANDS,
                clause(", ", DOT_AXES, HloNotation.DOT),
                precision,
                optional(", algorithm = ", ALGORITHM, HloNotation.ALGORITHM));
        add(
                "convolution",
                FUNCTION,
                ARGUMENTS,
                clause(" dim_numbers = ", CONV_AXES, HloNotation.CONV),
                new WindowPiece());
        add("einsum unary_einsum", FUNCTION, OPERANDS, clause(", config = ", EINSUM_CONFIG, STRING));
        add("cholesky", SAME, OPERANDS, optional(", lower = ", LOWER, BOOL));
        add(
                "fft",
                FUNCTION,
                OPERANDS,
                clause(", type = ", FFT_TYPE, EnumNotation.FFT_TYPE),
                integers("length", FFT_LENGTH));
    }

    private void control() {
        ops.put("stablehlo.return", OperandsSyntax.BEFORE_ATTRIBUTES);
        ops.put("stablehlo.optimization_barrier", OperandsSyntax.PAIRED);
        ops.put("stablehlo.while", new WhileSyntax());
        ops.put("stablehlo.reduce", new ReduceSyntax());
        add("create_token partition_id replica_id", SAME);
        add("after_all", SAME, OPERANDS);
        add("tuple", HloTypeFormat.TUPLE, OPERANDS);
        add("get_tuple_element", FUNCTION, OPERANDS, clause("[", INDEX, I32), words("]"));
        add("custom_call", FUNCTION, clause(" ", CALL_TARGET_NAME, AT_NAME), ARGUMENTS);
        add("composite", FUNCTION, clause(" ", NAME, STRING), OPERANDS);
        add("rng", FUNCTION, OPERANDS, clause(", distribution = ", RNG_DISTRIBUTION, EnumNotation.RNG_DISTRIBUTION));
        add(
                "rng_bit_generator",
                FUNCTION,
                OPERANDS,
                clause(", algorithm = ", RNG_ALGORITHM, EnumNotation.RNG_ALGORITHM));
    }

    private void chlo() {
        ops.put("chlo.scan", RareSyntax.SCAN);
        ops.put("chlo.constant", ConstantSyntax.INSTANCE);
        put("chlo.", """
                _asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc is_inf
                is_neg_inf is_pos_inf lgamma mulhi next_after polygamma sinh square tan zeta""", new OpFormat(ARROW, OPERANDS));
        put("chlo.broadcast_", """
                add and atan2 compare complex divide maximum minimum multiply next_after or polygamma power remainder
                select shift_left shift_right_arithmetic shift_right_logical subtract xor zeta""", new OpFormat(FUNCTION, OPERANDS));
        ops.put(
                "chlo.top_k",
                new OpFormat(
                        ARROW,
                        new Piece.Operands("(", ""),
                        clause(", k = ", K, I64),
                        optional(", is_stable = ", IS_STABLE, BOOL),
                        words(")")));
    }

    private void others() {
        put("check.expect_", "eq almost_eq close", RareSyntax.CHECK);
        put("check.expect_", "eq_const almost_eq_const", RareSyntax.CHECK_CONSTANT);
        put("sdy.", "mesh", RareSyntax.MESH);
        put("sdy.", "sharding_constraint reshard", RareSyntax.SHARDING);
    }

    private static Piece integers(String word, Attr<?> attr) {
        return clause(", " + word + " = ", attr, INTEGERS);
    }

    private void add(String names, TypeFormat types, Piece... pieces) {
        put("stablehlo.", names, new OpFormat(types, pieces));
    }

    private void put(String prefix, String names, OpSyntax syntax) {
        for (String name : names.replace('\n', ' ').split(" ", -1)) ops.put(prefix + name, syntax);
    }

    @Override
    public @Nullable OpSyntax of(OpDef def) {
        return ops.get(def.name());
    }

    @Override
    public @Nullable Attribute attribute(String name, AttributeParser parser) {
        return HloAttributeParser.parse(name, parser.lexer());
    }

    @Override
    public void upgrade(Operation op) {
        OldSpellings.upgrade(op);
        QuantizedConstants.fromStorage(op);
    }

    @Override
    public Attributes written(Operation op) {
        return QuantizedConstants.inStorage(op);
    }

    @Override
    public String rename(String name) {
        return OldSpellings.rename(name);
    }
}
