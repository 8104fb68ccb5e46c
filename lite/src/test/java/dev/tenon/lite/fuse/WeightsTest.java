package dev.tenon.lite.fuse;

import static dev.tenon.lite.fuse.FusionRules.assertDeclines;
import static dev.tenon.lite.fuse.FusionRules.assertRewrites;

import org.junit.jupiter.api.Test;

class WeightsTest {
    @Test
    void perChannelScaleMovesIntoFilterAndBias() {
        assertRewrites("fold-into-weights", """
                  func.func @f(%x: tensor<1x4x4x1xf32>) {
                -   %w = tfl.pseudo_const dense<2.0> : tensor<2x1x1x1xf32>
                -   %b = tfl.pseudo_const dense<1.0> : tensor<2xf32>
                -   %s = tfl.pseudo_const dense<[3.0, 5.0]> : tensor<2xf32>
                -   %c = tfl.conv_2d(%x, %w, %b) {padding = "SAME"}
                -   %y = tfl.mul(%s, %c) {fused_activation_function = "RELU"}
                +   %w = tfl.pseudo_const dense<[[[[6.0]]], [[[10.0]]]]> : tensor<2x1x1x1xf32>
                +   %b = tfl.pseudo_const dense<[3.0, 5.0]> : tensor<2xf32>
                +   %y = tfl.conv_2d(%x, %w, %b) {fused_activation_function = "RELU", padding = "SAME"}
                    return %y
                  }
                """);
    }

    @Test
    void subtractionFromAConstantNegatesADenseLayer() {
        assertRewrites("fold-into-weights", """
                  func.func @f(%x: tensor<?x3xf32>) {
                -   %w = tfl.pseudo_const random : tensor<2x3xf32>
                -   %b = tfl.no_value()
                -   %t = tfl.pseudo_const dense<[[3.0, 5.0]]> : tensor<1x2xf32>
                -   %d = tfl.fully_connected(%x, %w, %b)
                -   %y = tfl.sub(%t, %d)
                +   %w = tfl.pseudo_const any : tensor<2x3xf32>
                +   %b = tfl.pseudo_const dense<[3.0, 5.0]> : tensor<2xf32>
                +   %y = tfl.fully_connected(%x, %w, %b) {fused_activation_function = "NONE"}
                    return %y
                  }
                """);
    }

    @Test
    void scalePassesAShiftForEachPosition() {
        assertRewrites("fold-into-weights", """
                  func.func @f(%x: tensor<2x3xf32>) {
                -   %w = tfl.pseudo_const dense<2.0> : tensor<1x3xf32>
                -   %b = tfl.pseudo_const dense<1.0> : tensor<1xf32>
                -   %t = tfl.pseudo_const dense<[[3.0], [5.0]]> : tensor<2x1xf32>
                -   %s = tfl.pseudo_const dense<4.0> : tensor<f32>
                -   %d = tfl.fully_connected(%x, %w, %b)
                -   %a = tfl.add(%d, %t)
                -   %y = tfl.mul(%a, %s) {fused_activation_function = "RELU"}
                +   %w = tfl.pseudo_const dense<8.0> : tensor<1x3xf32>
                +   %b = tfl.pseudo_const dense<4.0> : tensor<1xf32>
                +   %t = tfl.pseudo_const dense<[[12.0], [20.0]]> : tensor<2x1xf32>
                +   %d = tfl.fully_connected(%x, %w, %b) {fused_activation_function = "NONE"}
                +   %y = tfl.add(%d, %t) {fused_activation_function = "RELU"}
                    return %y
                  }
                """);
    }

    @Test
    void scaleStaysBehindAShiftThatCentres() {
        assertDeclines("fold-into-weights", "too large to apply last", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %w = tfl.pseudo_const random : tensor<1x3xf32>
                    %b = tfl.pseudo_const random : tensor<1xf32>
                    %t = tfl.pseudo_const dense<[[3000.0], [5000.0]]> : tensor<2x1xf32>
                    %s = tfl.pseudo_const dense<0.3> : tensor<f32>
                    %d = tfl.fully_connected(%x, %w, %b)
                    %a = tfl.add(%d, %t)
                    %y = tfl.mul(%a, %s)
                    return %y
                  }
                """);
    }

    @Test
    void scaleAlongTheWidthStays() {
        assertDeclines("fold-into-weights", "the scale is not per channel", """
                  func.func @f(%x: tensor<1x2x2x1xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x1x1x1xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %s = tfl.pseudo_const random : tensor<2x1xf32>
                    %c = tfl.conv_2d(%x, %w, %b) {padding = "SAME"}
                    %y = tfl.mul(%c, %s)
                    return %y
                  }
                """);
    }

    @Test
    void aLayerWithoutAnOperandForABiasStays() {
        assertDeclines("fold-into-weights", "it has no operand for a bias", """
                  func.func @f(%x: tensor<1x2x2x2xf32>) {
                    %w = tfl.pseudo_const random : tensor<1x1x1x2xf32>
                    %t = tfl.pseudo_const random : tensor<2xf32>
                    %c = tfl.depthwise_conv_2d(%x, %w) {depth_multiplier = 1, padding = "SAME"}
                    %y = tfl.add(%c, %t)
                    return %y
                  }
                """);
    }

    @Test
    void shiftThatWidensOneChannelStays() {
        assertDeclines("fold-into-weights", "the shift is not per channel", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %w = tfl.pseudo_const random : tensor<1x3xf32>
                    %b = tfl.pseudo_const random : tensor<1xf32>
                    %t = tfl.pseudo_const random : tensor<4xf32>
                    %d = tfl.fully_connected(%x, %w, %b)
                    %y = tfl.add(%d, %t)
                    return %y
                  }
                """);
    }

    @Test
    void nothingMovesThroughAnActivation() {
        assertDeclines("fold-into-weights", "an activation comes between", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x3xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %d = tfl.fully_connected(%x, %w, %b) {fused_activation_function = "RELU"}
                    %y = tfl.add(%d, %b)
                    return %y
                  }
                """);
    }

    @Test
    void divisionByZeroStays() {
        assertDeclines("fold-into-weights", "too extreme", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x3xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %s = tfl.pseudo_const dense<[1.0, 0.0]> : tensor<2xf32>
                    %d = tfl.fully_connected(%x, %w, %b)
                    %y = tfl.div(%d, %s)
                    return %y
                  }
                """);
    }

    @Test
    void largeSharedWeightsAreNotCopied() {
        assertDeclines("fold-into-weights", "stored twice", """
                  func.func @f(%x: tensor<1x200xf32>) {
                    %w = tfl.pseudo_const random : tensor<200x200xf32>
                    %b = tfl.pseudo_const random : tensor<200xf32>
                    %d = tfl.fully_connected(%x, %w, %b)
                    %e = tfl.fully_connected(%d, %w, %b)
                    %y = tfl.mul(%e, %b)
                    return %y
                  }
                """);
    }

    @Test
    void inputNormalizationMovesIntoAValidConvolution() {
        assertRewrites("fold-into-next-weights", """
                  func.func @f(%x: tensor<1x4x5x3xf32>) {
                -   %s = tfl.pseudo_const random : tensor<3xf32>
                -   %t = tfl.pseudo_const dense<-1.0> : tensor<f32>
                -   %w = tfl.pseudo_const random : tensor<2x2x3x3xf32>
                -   %b = tfl.pseudo_const random : tensor<2xf32>
                -   %m = tfl.mul(%x, %s)
                -   %a = tfl.add(%m, %t)
                +   %w = tfl.pseudo_const any : tensor<2x2x3x3xf32>
                +   %b = tfl.pseudo_const any : tensor<2xf32>
                -   %y = tfl.conv_2d(%a, %w, %b) {padding = "VALID"}
                +   %y = tfl.conv_2d(%x, %w, %b) {padding = "VALID"}
                    return %y
                  }
                """);
    }

    @Test
    void shiftStaysBeforePadding() {
        assertDeclines("fold-into-next-weights", "the padding would be shifted too", """
                  func.func @f(%x: tensor<1x4x5x3xf32>) {
                    %t = tfl.pseudo_const random : tensor<3xf32>
                    %w = tfl.pseudo_const random : tensor<2x3x3x3xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %a = tfl.add(%x, %t)
                    %y = tfl.conv_2d(%a, %w, %b) {padding = "SAME"}
                    return %y
                  }
                """);
    }

    @Test
    void centringStaysBeforeLargeWeights() {
        assertDeclines("fold-into-next-weights", "too large to apply last", """
                  func.func @f(%x: tensor<4x3xf32>) {
                    %t = tfl.pseudo_const dense<122.4> : tensor<f32>
                    %w = tfl.pseudo_const dense<50.0> : tensor<2x3xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %a = tfl.add(%x, %t)
                    %y = tfl.fully_connected(%a, %w, %b)
                    return %y
                  }
                """);
    }

    @Test
    void scaleStaysBeforeAGroupedConvolution() {
        assertDeclines("fold-into-next-weights", "no axis for input channels", """
                  func.func @f(%x: tensor<1x4x5x4xf32>) {
                    %s = tfl.pseudo_const random : tensor<4xf32>
                    %w = tfl.pseudo_const random : tensor<2x1x1x2xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %m = tfl.mul(%x, %s)
                    %y = tfl.conv_2d(%m, %w, %b) {padding = "SAME"}
                    return %y
                  }
                """);
    }

    @Test
    void padBecomesSame() {
        assertRewrites("fuse-padding", """
                  func.func @f(%x: tensor<1x6x7x1xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x3x3x1xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                -   %p = tfl.pseudo_const dense<[[0, 0], [0, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
                -   %q = tfl.pad(%x, %p)
                -   %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 2, stride_w = 2}
                +   %y = tfl.conv_2d(%x, %w, %b) {padding = "SAME", stride_h = 2, stride_w = 2}
                    return %y
                  }
                """);
    }

    @Test
    void padStaysWhereSameWouldSkipTheEnd() {
        assertDeclines("fuse-padding", "XNNPACK would misplace", """
                  func.func @f(%x: tensor<1x6x5x1xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x2x3x1xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %p = tfl.pseudo_const dense<[[0, 0], [0, 0], [1, 1], [0, 0]]> : tensor<4x2xi32>
                    %q = tfl.pad(%x, %p)
                    %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 3}
                    return %y
                  }
                """);
    }

    @Test
    void pointwiseLayerSkipsTheColumnsThatNothingReads() {
        assertRewrites("fuse-padding", """
                  func.func @f(%x: tensor<1x6x8x2xf32>) {
                    %v = tfl.pseudo_const random : tensor<2x1x1x2xf32>
                    %w = tfl.pseudo_const random : tensor<2x3x1x2xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                -   %p = tfl.pseudo_const dense<[[0, 0], [0, 1], [0, 0], [0, 0]]> : tensor<4x2xi32>
                -   %c = tfl.conv_2d(%x, %v, %b) {padding = "SAME"}
                -   %q = tfl.pad(%c, %p)
                -   %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 2, stride_w = 2}
                +   %c = tfl.conv_2d(%x, %v, %b) {padding = "SAME", stride_w = 2}
                +   %y = tfl.conv_2d(%c, %w, %b) {padding = "SAME", stride_h = 2, stride_w = 1}
                    return %y
                  }
                """);
    }

    @Test
    void padStaysWhereTheSkippedColumnsAreReadElsewhere() {
        assertDeclines("fuse-padding", "XNNPACK would misplace", """
                  func.func @f(%x: tensor<1x6x8x2xf32>) {
                    %v = tfl.pseudo_const random : tensor<2x1x1x2xf32>
                    %w = tfl.pseudo_const random : tensor<2x3x1x2xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %p = tfl.pseudo_const dense<[[0, 0], [0, 1], [0, 0], [0, 0]]> : tensor<4x2xi32>
                    %c = tfl.conv_2d(%x, %v, %b) {padding = "SAME"}
                    %q = tfl.pad(%c, %p)
                    %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 2, stride_w = 2}
                    return %y, %c
                  }
                """);
    }

    @Test
    void padStaysWhereOnlySomeSizesWouldBeSame() {
        assertDeclines("fuse-padding", "SAME would pad differently", """
                  func.func @f(%x: tensor<1x?x?x1xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x3x3x1xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %p = tfl.pseudo_const dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
                    %q = tfl.pad(%x, %p)
                    %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 2, stride_w = 2}
                    return %y
                  }
                """);
    }

    @Test
    void padThatStartsEarlierStays() {
        assertDeclines("fuse-padding", "SAME would pad differently", """
                  func.func @f(%x: tensor<1x6x6x1xf32>) {
                    %w = tfl.pseudo_const random : tensor<2x3x3x1xf32>
                    %b = tfl.pseudo_const random : tensor<2xf32>
                    %p = tfl.pseudo_const dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
                    %q = tfl.pad(%x, %p)
                    %y = tfl.conv_2d(%q, %w, %b) {padding = "VALID", stride_h = 2, stride_w = 2}
                    return %y
                  }
                """);
    }
}
