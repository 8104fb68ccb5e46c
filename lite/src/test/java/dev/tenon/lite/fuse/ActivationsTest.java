package dev.tenon.lite.fuse;

import static dev.tenon.lite.fuse.FusionRules.assertDeclines;
import static dev.tenon.lite.fuse.FusionRules.assertRewrites;

import org.junit.jupiter.api.Test;

class ActivationsTest {
    @Test
    void reluJoinsTheOpBefore() {
        assertRewrites("fuse-activation", """
                  func.func @f(%x: tensor<2x3xf32>) {
                -   %a = tfl.add(%x, %x) {fused_activation_function = "RELU"}
                -   %six = tfl.pseudo_const dense<6.0> : tensor<f32>
                -   %y = tfl.minimum(%six, %a)
                +   %y = tfl.add(%x, %x) {fused_activation_function = "RELU6"}
                    return %y
                  }
                """);
    }

    @Test
    void reluOfASharedValueStays() {
        assertDeclines("fuse-activation", "also used without it", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %a = tfl.add(%x, %x)
                    %y = tfl.relu(%a)
                    return %y, %a
                  }
                """);
    }

    @Test
    void clipBecomesARelu() {
        assertRewrites("merge-clamps", """
                  func.func @f(%x: tensor<2x3xf32>) {
                -   %low = tfl.pseudo_const dense<-1.0> : tensor<f32>
                -   %high = tfl.pseudo_const dense<1.0> : tensor<f32>
                -   %m = tfl.minimum(%x, %high)
                -   %y = tfl.maximum(%m, %low)
                +   %y = tfl.relu_n1_to_1(%x)
                    return %y
                  }
                """);
    }

    @Test
    void boundThatBroadcastsStays() {
        assertDeclines("merge-clamps", "not one float constant", """
                  func.func @f(%x: tensor<2x1xf32>) {
                    %zeros = tfl.pseudo_const dense<0.0> : tensor<3xf32>
                    %y = tfl.maximum(%x, %zeros)
                    return %y
                  }
                """);
    }

    @Test
    void hardSwishWithTheSixthOnTheGate() {
        assertRewrites("fuse-hard-swish", """
                  func.func @f(%x: tensor<2x3xf32>) {
                -   %three = tfl.pseudo_const dense<3.0> : tensor<f32>
                -   %six = tfl.pseudo_const dense<6.0> : tensor<f32>
                -   %g = tfl.add(%x, %three) {fused_activation_function = "RELU6"}
                -   %d = tfl.div(%g, %six)
                -   %y = tfl.mul(%d, %x)
                +   %y = tfl.hard_swish(%x)
                    return %y
                  }
                """);
    }

    @Test
    void gateOfAnotherValueIsNoHardSwish() {
        assertDeclines("fuse-hard-swish", "no factor is relu6(x + 3)", """
                  func.func @f(%x: tensor<2x3xf32>, %z: tensor<2x3xf32>) {
                    %three = tfl.pseudo_const dense<3.0> : tensor<f32>
                    %six = tfl.pseudo_const dense<6.0> : tensor<f32>
                    %g = tfl.add(%z, %three) {fused_activation_function = "RELU6"}
                    %m = tfl.mul(%x, %g)
                    %y = tfl.div(%m, %six)
                    return %y
                  }
                """);
    }

    @Test
    void kerasPrelu() {
        assertRewrites("fuse-prelu", """
                  func.func @f(%x: tensor<4x2xf32>) {
                -   %a = tfl.pseudo_const dense<[-0.25, -0.5]> : tensor<2xf32>
                -   %p = tfl.relu(%x)
                -   %n = tfl.neg(%x)
                -   %r = tfl.relu(%n)
                -   %m = tfl.mul(%a, %r)
                -   %y = tfl.add(%p, %m)
                +   %a = tfl.pseudo_const dense<[0.25, 0.5]> : tensor<2xf32>
                +   %y = tfl.prelu(%x, %a)
                    return %y
                  }
                """);
    }

    @Test
    void slopeThatBroadcastsIsNoPrelu() {
        assertDeclines("fuse-prelu", "the slope is larger than the input", """
                  func.func @f(%x: tensor<4x1xf32>) {
                    %a = tfl.pseudo_const random : tensor<2xf32>
                    %p = tfl.relu(%x)
                    %n = tfl.neg(%x)
                    %r = tfl.relu(%n)
                    %m = tfl.mul(%a, %r)
                    %y = tfl.add(%p, %m)
                    return %y
                  }
                """);
    }

    @Test
    void leakyRelu() {
        assertRewrites("fuse-leaky-relu", """
                  func.func @f(%x: tensor<4x2xf32>) {
                -   %a = tfl.pseudo_const dense<0.25> : tensor<f32>
                -   %m = tfl.mul(%a, %x)
                -   %y = tfl.maximum(%m, %x)
                +   %y = tfl.leaky_relu(%x) {alpha = 0.25}
                    return %y
                  }
                """);
    }

    @Test
    void steepSlopeIsNoLeakyRelu() {
        assertDeclines("fuse-leaky-relu", "above 1", """
                  func.func @f(%x: tensor<4x2xf32>) {
                    %a = tfl.pseudo_const dense<2.0> : tensor<f32>
                    %m = tfl.mul(%a, %x)
                    %y = tfl.maximum(%m, %x)
                    return %y
                  }
                """);
    }

    @Test
    void softmaxWrittenOut() {
        assertRewrites("fuse-softmax", """
                  func.func @f(%x: tensor<4x3xf32>) {
                -   %axis = tfl.pseudo_const dense<[-1]> : tensor<1xi32>
                -   %top = tfl.reduce_max(%x, %axis) {keep_dims = true}
                -   %d = tfl.sub(%x, %top)
                -   %e = tfl.exp(%d)
                -   %s = tfl.sum(%e, %axis) {keep_dims = true}
                -   %y = tfl.div(%e, %s)
                +   %y = tfl.softmax(%x) {beta = 1.0}
                    return %y
                  }
                """);
    }

    @Test
    void sumAlongAnotherAxisIsNoSoftmax() {
        assertDeclines("fuse-softmax", "", """
                  func.func @f(%x: tensor<3x3xf32>) {
                    %axis = tfl.pseudo_const dense<[0]> : tensor<1xi32>
                    %e = tfl.exp(%x)
                    %s = tfl.sum(%e, %axis) {keep_dims = true}
                    %y = tfl.div(%e, %s)
                    return %y
                  }
                """);
    }

    @Test
    void l2Normalization() {
        assertRewrites("fuse-l2-norm", """
                  func.func @f(%x: tensor<4x3xf32>) {
                -   %axis = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                -   %floor = tfl.pseudo_const dense<1.0e-12> : tensor<f32>
                -   %q = tfl.square(%x)
                -   %s = tfl.sum(%q, %axis) {keep_dims = true}
                -   %m = tfl.maximum(%s, %floor)
                -   %r = tfl.rsqrt(%m)
                -   %y = tfl.mul(%x, %r)
                +   %y = tfl.l2_normalization(%x)
                    return %y
                  }
                """);
    }

    @Test
    void anotherFloorIsNoL2Normalization() {
        assertDeclines("fuse-l2-norm", "", """
                  func.func @f(%x: tensor<4x3xf32>) {
                    %axis = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                    %floor = tfl.pseudo_const dense<1.0e-4> : tensor<f32>
                    %q = tfl.square(%x)
                    %s = tfl.sum(%q, %axis) {keep_dims = true}
                    %m = tfl.maximum(%s, %floor)
                    %r = tfl.rsqrt(%m)
                    %y = tfl.mul(%x, %r)
                    return %y
                  }
                """);
    }
}
