package dev.tenon.lite.fuse;

import static dev.tenon.lite.fuse.FusionRules.assertDeclines;
import static dev.tenon.lite.fuse.FusionRules.assertRewrites;

import org.junit.jupiter.api.Test;

class AlgebraTest {
    @Test
    void threeStepsBecomeTwo() {
        assertRewrites("merge-arithmetic", """
                  func.func @f(%x: tensor<4x2xf32>) {
                -   %c = tfl.pseudo_const dense<[1.0, 2.0]> : tensor<2xf32>
                -   %a = tfl.sub(%x, %c)
                -   %m = tfl.mul(%a, %c)
                -   %y = tfl.sub(%m, %c) {fused_activation_function = "RELU"}
                +   %s = tfl.pseudo_const dense<[1.0, 2.0]> : tensor<2xf32>
                +   %t = tfl.pseudo_const dense<[-2.0, -6.0]> : tensor<2xf32>
                +   %m = tfl.mul(%x, %s)
                +   %y = tfl.add(%m, %t) {fused_activation_function = "RELU"}
                    return %y
                  }
                """);
    }

    @Test
    void roundingByALargeShiftStays() {
        assertDeclines("merge-arithmetic", "too large to apply last", """
                  func.func @f(%x: tensor<4x2xf32>) {
                    %c = tfl.pseudo_const dense<12582912.0> : tensor<f32>
                    %a = tfl.add(%x, %c)
                    %y = tfl.sub(%a, %c)
                    return %y
                  }
                """);
    }

    @Test
    void centringOfNarrowDataStaysInFront() {
        assertDeclines("merge-arithmetic", "too large to apply last", """
                  func.func @f(%x: tensor<4x2xf32>) {
                    %mean = tfl.pseudo_const dense<-122.4> : tensor<f32>
                    %gain = tfl.pseudo_const dense<100.0> : tensor<f32>
                    %a = tfl.sub(%x, %mean)
                    %m = tfl.mul(%a, %gain)
                    %y = tfl.add(%m, %gain)
                    return %y
                  }
                """);
    }

    @Test
    void timesOneLeavesItsActivation() {
        assertRewrites("drop-neutral-operand", """
                  func.func @f(%x: tensor<4x2xf32>) {
                -   %c = tfl.pseudo_const dense<1.0> : tensor<2xf32>
                -   %y = tfl.mul(%c, %x) {fused_activation_function = "RELU"}
                +   %y = tfl.relu(%x)
                    return %y
                  }
                """);
    }

    @Test
    void zerosThatMayBroadcastStay() {
        assertDeclines("drop-neutral-operand", "without broadcasting", """
                  func.func @f(%x: tensor<?x2xf32>) {
                    %c = tfl.pseudo_const dense<0.0> : tensor<3x2xf32>
                    %y = tfl.add(%x, %c)
                    return %y
                  }
                """);
    }

    @Test
    void broadcastIsLeftToTheOp() {
        assertRewrites("drop-broadcast", """
                  func.func @f(%x: tensor<4x2xf32>, %z: tensor<2xf32>) {
                -   %s = tfl.pseudo_const dense<[4, 2]> : tensor<2xi32>
                -   %b = tfl.broadcast_to(%z, %s)
                -   %y = tfl.mul(%x, %b)
                +   %y = tfl.mul(%x, %z)
                    return %y
                  }
                """);
    }

    @Test
    void broadcastThatShapesTheResultStays() {
        assertDeclines("drop-broadcast", "decides the shape", """
                  func.func @f(%x: tensor<2xf32>, %z: tensor<2xf32>) {
                    %s = tfl.pseudo_const dense<[4, 2]> : tensor<2xi32>
                    %b = tfl.broadcast_to(%z, %s)
                    %y = tfl.mul(%x, %b)
                    return %y
                  }
                """);
    }

    @Test
    void addingANegationSubtracts() {
        assertRewrites("fuse-negation", """
                  func.func @f(%x: tensor<2xf32>, %z: tensor<2xf32>) {
                -   %n = tfl.neg(%z)
                -   %y = tfl.add(%n, %x)
                +   %y = tfl.sub(%x, %z) {fused_activation_function = "NONE"}
                    return %y
                  }
                """);
    }

    @Test
    void negatedFactorSubtracts() {
        assertRewrites("fuse-negation", """
                  func.func @f(%x: tensor<2xf32>, %z: tensor<2xf32>) {
                -   %n = tfl.neg(%z)
                -   %m = tfl.mul(%n, %x)
                -   %y = tfl.add(%m, %x)
                +   %m = tfl.mul(%z, %x)
                +   %y = tfl.sub(%x, %m) {fused_activation_function = "NONE"}
                    return %y
                  }
                """);
    }

    @Test
    void maximumOfAValueWithItself() {
        assertRewrites("drop-repeated-operand", """
                  func.func @f(%x: tensor<2xf32>) {
                -   %m = tfl.maximum(%x, %x)
                -   %y = tfl.abs(%m)
                +   %y = tfl.abs(%x)
                    return %y
                  }
                """);
    }

    @Test
    void maximumOfTwoValuesStays() {
        assertDeclines("drop-repeated-operand", "the operands differ", """
                  func.func @f(%x: tensor<2xf32>, %z: tensor<2xf32>) {
                    %y = tfl.maximum(%x, %z)
                    return %y
                  }
                """);
    }

    @Test
    void secondMagnitudeGoes() {
        assertRewrites("drop-repeated-op", """
                  func.func @f(%x: tensor<8xf32>) {
                -   %a = tfl.abs(%x)
                -   %y = tfl.abs(%a)
                +   %y = tfl.abs(%x)
                    return %y
                  }
                """);
    }

    @Test
    void magnitudeOfAFloorStays() {
        assertDeclines("drop-repeated-op", "its own kind", """
                  func.func @f(%x: tensor<8xf32>) {
                    %a = tfl.floor(%x)
                    %y = tfl.abs(%a)
                    return %y
                  }
                """);
    }

    @Test
    void negatedMinuendStays() {
        assertDeclines("fuse-negation", "no operand is negated", """
                  func.func @f(%x: tensor<2xf32>, %z: tensor<2xf32>) {
                    %n = tfl.neg(%z)
                    %y = tfl.sub(%n, %x)
                    return %y
                  }
                """);
    }

    @Test
    void squareIsAProduct() {
        assertRewrites("fuse-power", """
                  func.func @f(%x: tensor<3xf32>) {
                -   %c = tfl.pseudo_const dense<2.0> : tensor<f32>
                -   %y = tfl.pow(%x, %c)
                +   %y = tfl.mul(%x, %x)
                    return %y
                  }
                """);
    }

    @Test
    void cubeStays() {
        assertDeclines("fuse-power", "no op computes", """
                  func.func @f(%x: tensor<3xf32>) {
                    %c = tfl.pseudo_const dense<3.0> : tensor<f32>
                    %y = tfl.pow(%x, %c)
                    return %y
                  }
                """);
    }

    @Test
    void oneOverARoot() {
        assertRewrites("fuse-rsqrt", """
                  func.func @f(%x: tensor<3xf32>) {
                    %a = tfl.abs(%x)
                -   %c = tfl.pseudo_const dense<1.0> : tensor<f32>
                -   %r = tfl.sqrt(%a)
                -   %y = tfl.div(%c, %r)
                +   %y = tfl.rsqrt(%a)
                    return %y
                  }
                """);
    }

    @Test
    void twoOverARootStays() {
        assertDeclines("fuse-rsqrt", "not one over", """
                  func.func @f(%x: tensor<3xf32>) {
                    %c = tfl.pseudo_const dense<2.0> : tensor<f32>
                    %r = tfl.sqrt(%x)
                    %y = tfl.div(%c, %r)
                    return %y
                  }
                """);
    }

    @Test
    void squaredDifference() {
        assertRewrites("fuse-squared-difference", """
                  func.func @f(%x: tensor<3xf32>, %z: tensor<3xf32>) {
                -   %d = tfl.sub(%x, %z)
                -   %y = tfl.mul(%d, %d)
                +   %y = tfl.squared_difference(%x, %z)
                    return %y
                  }
                """);
    }

    @Test
    void clampedDifferenceStays() {
        assertDeclines("fuse-squared-difference", "not the square of a difference", """
                  func.func @f(%x: tensor<3xf32>, %z: tensor<3xf32>) {
                    %d = tfl.sub(%x, %z) {fused_activation_function = "RELU"}
                    %y = tfl.square(%d)
                    return %y
                  }
                """);
    }

    @Test
    void notEqual() {
        assertRewrites("invert-equality", """
                  func.func @f(%x: tensor<9xi32>, %z: tensor<9xi32>) {
                -   %e = tfl.equal(%x, %z)
                -   %y = tfl.logical_not(%e)
                +   %y = tfl.not_equal(%x, %z)
                    return %y
                  }
                """);
    }

    @Test
    void negatedOrderingStays() {
        assertDeclines("invert-equality", "no test of equality", """
                  func.func @f(%x: tensor<3xf32>, %z: tensor<3xf32>) {
                    %e = tfl.less(%x, %z)
                    %y = tfl.logical_not(%e)
                    return %y
                  }
                """);
    }
}
