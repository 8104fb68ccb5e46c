package dev.tenon.ir.pass;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.ir.Builder;
import dev.tenon.ir.Builtin;
import dev.tenon.ir.Diagnostic;
import dev.tenon.ir.IrModule;
import dev.tenon.ir.Location;
import dev.tenon.ir.Toy;
import dev.tenon.ir.Value;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifierTest {
    private static final String DIAMOND = """
            %%top = "toy.neg"(%%x) : (!t) -> !t
            "toy.branch"()[^left, ^right] : () -> ()
            ^end:
              "toy.print"(%s) : (!t) -> ()
              "toy.branch"()[^left, ^exit] : () -> ()
            ^left:
              %%left = "toy.neg"(%%top) : (!t) -> !t
              "toy.branch"()[^end] : () -> ()
            ^right:
              "toy.branch"()[^end] : () -> ()
            ^unreached:
              "toy.branch"(%%left)[^end] : (!t) -> ()
            ^exit:
              return
            """;

    private static IrModule function(String body) {
        return Toy.parse("func.func @f(%x: !t) {" + body + "}");
    }

    private static void assertFault(IrModule module, String why) {
        assertThatThrownBy(() -> Verifier.verify(module))
                .isInstanceOf(Diagnostic.class)
                .hasMessageContaining(why);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            %a = "toy.neg"(%a) : (!t) -> !t  return                          | not defined before its use
            %a = "toy.neg"(%x) : (!t) -> !t                                  | does not end with a terminator
            "toy.yield"() : () -> ()  return                                 | must be the last op
            %a = "toy.neg"(%x) : (!t) -> tensor<3xf32>  return               | but is declared as tensor<3xf32>
            %a = "toy.neg"() : () -> !t  return                              | operand 0 is missing
            %a = "toy.const"() : () -> !t  return                            | attribute value is missing
            call @g() : () -> ()  return                                     | there is no function "g"
            call @f() : () -> ()  return                                     | the function has the type
            "toy.scope"() ({^a: "toy.branch"()[^a] : () -> ()}) : () -> ()  return  | to its entry
            %a = "toy.scope"() ({"toy.yield"(%a) : (!t) -> ()}) : () -> !t  return  | not defined before its use
            """)
    void findsAFault(String body, String why) {
        assertFault(function(body), why);
    }

    @Test
    void aValueIsSeenOnlyInTheBlocksThatItDominates() {
        Verifier.verify(function(DIAMOND.formatted("%top")));
        assertFault(function(DIAMOND.formatted("%left")), "toy.print");
    }

    @Test
    void onlyAGraphOrAnUnknownOpMayHoldACycle() {
        String cycle =
                "\"%s\"() ({ %%a = \"toy.neg\"(%%a) : (!t) -> !t  \"toy.yield\"() : () -> () }) : () -> ()  return";
        Verifier.verify(function(cycle.formatted("toy.graph")));
        Verifier.verify(function(cycle.formatted("toy.unknown")));
        assertFault(function(cycle.formatted("toy.scope")), "not defined before its use");
    }

    @Test
    void aValueOfAnotherFunctionOrOfAnErasedOpIsNotDefined() {
        IrModule module = Toy.function((b, x) -> List.of(b.call(Toy.NEG, x)));
        IrModule erased = module.copy();
        erased.functions().getFirst().body().first().erase();
        assertFault(erased, "not defined before its use");
        Value foreign = module.functions().getFirst().arguments().getFirst();
        new Builder(Toy.CONST, module.addFunction("g").body(), Location.UNKNOWN)
                .op(Builtin.RETURN, foreign)
                .build();
        assertFault(module, "not defined before its use");
    }

    @Test
    void aNameIsDefinedOnce() {
        assertFault(Toy.parse("func.func private @f() func.func private @f()"), "\"f\" is defined twice");
    }
}
