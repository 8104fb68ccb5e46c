package dev.tenon.lite.fuse;

import static dev.tenon.lite.fuse.FusionRules.assertDeclines;
import static dev.tenon.lite.fuse.FusionRules.assertRewrites;

import org.junit.jupiter.api.Test;

class LayoutsTest {
    @Test
    void reshapeAndBackCancel() {
        assertRewrites("merge-reshapes", """
                  func.func @f(%x: tensor<?x6xf32>) {
                -   %s = tfl.pseudo_const dense<[-1, 2, 3]> : tensor<3xi32>
                -   %t = tfl.pseudo_const dense<[-1, 6]> : tensor<2xi32>
                -   %r = tfl.reshape(%x, %s)
                -   %b = tfl.reshape(%r, %t)
                -   %y = tfl.abs(%b)
                +   %y = tfl.abs(%x)
                    return %y
                  }
                """);
    }

    @Test
    void equalTypesWithTwoUnknownsMayDiffer() {
        assertDeclines("merge-reshapes", "the shape changes", """
                  func.func @f(%x: tensor<?x?xf32>, %s: tensor<2xi32>) {
                    %y = tfl.reshape(%x, %s)
                    return %y
                  }
                """);
    }

    @Test
    void transposesCompose() {
        assertRewrites("merge-transposes", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                -   %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                -   %q = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                -   %t = tfl.transpose(%x, %p)
                -   %y = tfl.transpose(%t, %q)
                +   %p = tfl.pseudo_const dense<[1, 0, 2]> : tensor<3xi32>
                +   %y = tfl.transpose(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void loneTransposeStays() {
        assertDeclines("merge-transposes", "the axes move", """
                  func.func @f(%x: tensor<3x3xf32>) {
                    %p = tfl.pseudo_const dense<[1, 0]> : tensor<2xi32>
                    %y = tfl.transpose(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void movingUnitAxesIsAReshape() {
        assertRewrites("transpose-to-reshape", """
                  func.func @f(%x: tensor<?x1x4xf32>) {
                -   %p = tfl.pseudo_const dense<[1, 0, 2]> : tensor<3xi32>
                -   %y = tfl.transpose(%x, %p)
                +   %s = tfl.pseudo_const dense<[1, -1, 4]> : tensor<3xi32>
                +   %y = tfl.reshape(%x, %s)
                    return %y
                  }
                """);
    }

    @Test
    void unknownAxisIsNotTakenForOne() {
        assertDeclines("transpose-to-reshape", "elements move", """
                  func.func @f(%x: tensor<?x4xf32>) {
                    %p = tfl.pseudo_const dense<[1, 0]> : tensor<2xi32>
                    %y = tfl.transpose(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void biasOfHeadsRisesAboveTheReshape() {
        assertRewrites("sink-reshape", """
                  func.func @f(%x: tensor<?x5x6xf32>) {
                    %s = tfl.pseudo_const dense<[-1, 5, 2, 3]> : tensor<4xi32>
                -   %c = tfl.pseudo_const random : tensor<2x3xf32>
                -   %r = tfl.reshape(%x, %s)
                -   %y = tfl.add(%r, %c)
                +   %c = tfl.pseudo_const any : tensor<6xf32>
                +   %a = tfl.add(%x, %c)
                +   %y = tfl.reshape(%a, %s)
                    return %y
                  }
                """);
    }

    @Test
    void constantAcrossRegroupedAxesStays() {
        assertDeclines("sink-reshape", "does not follow the reshape", """
                  func.func @f(%x: tensor<3x2xf32>) {
                    %s = tfl.pseudo_const dense<[2, 3]> : tensor<2xi32>
                    %c = tfl.pseudo_const random : tensor<3xf32>
                    %r = tfl.reshape(%x, %s)
                    %y = tfl.add(%r, %c)
                    return %y
                  }
                """);
    }

    @Test
    void constantIsTransposedBack() {
        assertRewrites("sink-transpose", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                -   %c = tfl.pseudo_const random : tensor<4x1xf32>
                -   %t = tfl.transpose(%x, %p)
                -   %y = tfl.sub(%c, %t)
                +   %c = tfl.pseudo_const any : tensor<1x1x4xf32>
                +   %d = tfl.sub(%c, %x)
                +   %y = tfl.transpose(%d, %p)
                    return %y
                  }
                """);
    }

    @Test
    void operandsTransposedDifferentlyStay() {
        assertDeclines("sink-transpose", "not transposed alike", """
                  func.func @f(%x: tensor<2x2x2xf32>) {
                    %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                    %q = tfl.pseudo_const dense<[2, 0, 1]> : tensor<3xi32>
                    %t = tfl.transpose(%x, %p)
                    %u = tfl.transpose(%x, %q)
                    %y = tfl.add(%t, %u)
                    return %y
                  }
                """);
    }

    @Test
    void padRises() {
        assertRewrites("sink-transpose-past-pad", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                -   %a = tfl.pseudo_const dense<[[1, 0], [0, 2], [0, 0]]> : tensor<3x2xi32>
                -   %t = tfl.transpose(%x, %p)
                -   %y = tfl.pad(%t, %a)
                +   %a = tfl.pseudo_const dense<[[0, 0], [1, 0], [0, 2]]> : tensor<3x2xi32>
                +   %b = tfl.pad(%x, %a)
                +   %y = tfl.transpose(%b, %p)
                    return %y
                  }
                """);
    }

    @Test
    void padOfASharedTransposeStays() {
        assertDeclines("sink-transpose-past-pad", "only this op uses", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %p = tfl.pseudo_const dense<[1, 0]> : tensor<2xi32>
                    %a = tfl.pseudo_const dense<1> : tensor<2x2xi32>
                    %t = tfl.transpose(%x, %p)
                    %y = tfl.pad(%t, %a)
                    return %y, %t
                  }
                """);
    }

    @Test
    void concatenationRises() {
        assertRewrites("sink-transpose-past-concat", """
                  func.func @f(%x: tensor<2x3x4xf32>, %z: tensor<2x5x4xf32>) {
                    %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                -   %t = tfl.transpose(%x, %p)
                -   %u = tfl.transpose(%z, %p)
                -   %y = tfl.concatenation(%t, %u) {axis = -3}
                +   %c = tfl.concatenation(%x, %z) {axis = 1}
                +   %y = tfl.transpose(%c, %p)
                    return %y
                  }
                """);
    }

    @Test
    void concatenationWithAPlainOperandStays() {
        assertDeclines("sink-transpose-past-concat", "not transposed alike", """
                  func.func @f(%x: tensor<2x2xf32>) {
                    %p = tfl.pseudo_const dense<[1, 0]> : tensor<2xi32>
                    %t = tfl.transpose(%x, %p)
                    %y = tfl.concatenation(%t, %x) {axis = 0}
                    return %y
                  }
                """);
    }

    @Test
    void reductionRises() {
        assertRewrites("sink-transpose-past-reduction", """
                  func.func @f(%x: tensor<2x3x4x5xf32>) {
                -   %p = tfl.pseudo_const dense<[0, 3, 1, 2]> : tensor<4xi32>
                -   %a = tfl.pseudo_const dense<[2]> : tensor<1xi32>
                -   %t = tfl.transpose(%x, %p)
                -   %y = tfl.mean(%t, %a)
                +   %a = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                +   %m = tfl.mean(%x, %a)
                +   %p = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                +   %y = tfl.transpose(%m, %p)
                    return %y
                  }
                """);
    }

    @Test
    void reductionOverUnknownAxesStays() {
        assertDeclines("sink-transpose-past-reduction", "the axes must be constant", """
                  func.func @f(%x: tensor<2x3xf32>, %a: tensor<1xi32>) {
                    %p = tfl.pseudo_const dense<[1, 0]> : tensor<2xi32>
                    %t = tfl.transpose(%x, %p)
                    %y = tfl.sum(%t, %a) {keep_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void reshapeThatRestoresAxesKeepsThem() {
        assertRewrites("fuse-keep-dims", """
                  func.func @f(%x: tensor<?x3x4xf32>) {
                    %a = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                -   %s = tfl.pseudo_const dense<[-1, 1, 4]> : tensor<3xi32>
                -   %m = tfl.mean(%x, %a)
                -   %y = tfl.reshape(%m, %s)
                +   %y = tfl.mean(%x, %a) {keep_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void reshapeThatAddsAnotherAxisStays() {
        assertDeclines("fuse-keep-dims", "does more than that", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %a = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                    %s = tfl.pseudo_const dense<[2, 4, 1]> : tensor<3xi32>
                    %m = tfl.mean(%x, %a)
                    %y = tfl.reshape(%m, %s)
                    return %y
                  }
                """);
    }

    @Test
    void reductionOfOneElementGoes() {
        assertRewrites("drop-idle-reduction", """
                  func.func @f(%x: tensor<?x1x4xf32>) {
                -   %a = tfl.pseudo_const dense<[-2]> : tensor<1xi32>
                -   %m = tfl.reduce_max(%x, %a) {keep_dims = true}
                -   %y = tfl.tanh(%m)
                +   %y = tfl.tanh(%x)
                    return %y
                  }
                """);
    }

    @Test
    void reductionOfAnUnknownAxisStays() {
        assertDeclines("drop-idle-reduction", "the type changes", """
                  func.func @f(%x: tensor<?x1x4xf32>) {
                    %a = tfl.pseudo_const dense<[0]> : tensor<1xi32>
                    %y = tfl.reduce_max(%x, %a) {keep_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void transposeAlsoMovesTheUnitAxes() {
        assertRewrites("fuse-reshape-after-transpose", """
                  func.func @f(%x: tensor<?x6x8x1xf32>) {
                -   %p = tfl.pseudo_const dense<[0, 3, 2, 1]> : tensor<4xi32>
                -   %s = tfl.pseudo_const dense<[-1, 8, 6, 1]> : tensor<4xi32>
                -   %t = tfl.transpose(%x, %p)
                -   %y = tfl.reshape(%t, %s)
                +   %p = tfl.pseudo_const dense<[0, 2, 1, 3]> : tensor<4xi32>
                +   %y = tfl.transpose(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void transposeTakesOnAMoveOfUnitAxesBeforeIt() {
        assertRewrites("fuse-reshape-before-transpose", """
                  func.func @f(%x: tensor<?x6x8x1xf32>) {
                -   %s = tfl.pseudo_const dense<[-1, 1, 6, 8]> : tensor<4xi32>
                -   %p = tfl.pseudo_const dense<[0, 3, 1, 2]> : tensor<4xi32>
                -   %r = tfl.reshape(%x, %s)
                -   %y = tfl.transpose(%r, %p)
                +   %p = tfl.pseudo_const dense<[0, 2, 3, 1]> : tensor<4xi32>
                +   %y = tfl.transpose(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void reshapeThatSwapsSizesStaysBeforeATranspose() {
        assertDeclines("fuse-reshape-before-transpose", "not the same", """
                  func.func @f(%x: tensor<6x8x1xf32>) {
                    %s = tfl.pseudo_const dense<[8, 1, 6]> : tensor<3xi32>
                    %p = tfl.pseudo_const dense<[2, 1, 0]> : tensor<3xi32>
                    %r = tfl.reshape(%x, %s)
                    %y = tfl.transpose(%r, %p)
                    return %y
                  }
                """);
    }

    @Test
    void twoPadsAreOne() {
        assertRewrites("merge-pads", """
                  func.func @f(%x: tensor<?x3xf32>) {
                -   %p = tfl.pseudo_const dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>
                -   %q = tfl.pseudo_const dense<[[3, 0], [1, 1]]> : tensor<2x2xi32>
                -   %a = tfl.pad(%x, %p)
                -   %y = tfl.pad(%a, %q)
                +   %p = tfl.pseudo_const dense<[[3, 1], [3, 1]]> : tensor<2x2xi32>
                +   %y = tfl.pad(%x, %p)
                    return %y
                  }
                """);
    }

    @Test
    void padWithAnotherNumberStaysApart() {
        assertDeclines("merge-pads", "", """
                  func.func @f(%x: tensor<2x3xf32>) {
                    %p = tfl.pseudo_const dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>
                    %v = tfl.pseudo_const dense<1.0> : tensor<f32>
                    %a = tfl.padv2(%x, %p, %v)
                    %y = tfl.pad(%a, %p)
                    return %y
                  }
                """);
    }

    @Test
    void reshapeThatSwapsSizesIsNoTranspose() {
        assertDeclines("fuse-reshape-after-transpose", "not the same", """
                  func.func @f(%x: tensor<6x8x1xf32>) {
                    %p = tfl.pseudo_const dense<[2, 1, 0]> : tensor<3xi32>
                    %s = tfl.pseudo_const dense<[6, 8, 1]> : tensor<3xi32>
                    %t = tfl.transpose(%x, %p)
                    %y = tfl.reshape(%t, %s)
                    return %y
                  }
                """);
    }
}
