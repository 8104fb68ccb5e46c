package dev.tenon.lite.fuse;

import static dev.tenon.lite.fuse.FusionRules.assertDeclines;
import static dev.tenon.lite.fuse.FusionRules.assertRewrites;

import org.junit.jupiter.api.Test;

class MatMulsTest {
    @Test
    void denseLayerFlattensByItself() {
        assertRewrites("fuse-reshape-before-dense", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x4xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                -   %s = tfl.pseudo_const dense<[6, 4]> : tensor<2xi32>
                -   %r = tfl.reshape(%x, %s)
                -   %y = tfl.fully_connected(%r, %w, %b)
                +   %y = tfl.fully_connected(%x, %w, %b) {keep_num_dims = false}
                    return %y
                  }
                """);
    }

    @Test
    void reshapeIntoLongerRowsStays() {
        assertDeclines("fuse-reshape-before-dense", "changes the rows", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x12xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                    %s = tfl.pseudo_const dense<[2, 12]> : tensor<2xi32>
                    %r = tfl.reshape(%x, %s)
                    %y = tfl.fully_connected(%r, %w, %b)
                    return %y
                  }
                """);
    }

    @Test
    void denseLayerKeepsItsAxes() {
        assertRewrites("fuse-reshape-after-dense", """
                  func.func @f(%x: tensor<?x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x4xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                -   %s = tfl.pseudo_const dense<[-1, 3, 5]> : tensor<3xi32>
                -   %d = tfl.fully_connected(%x, %w, %b)
                -   %y = tfl.reshape(%d, %s)
                +   %y = tfl.fully_connected(%x, %w, %b) {keep_num_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void reshapesRoundADenseLayerBecomeOne() {
        assertRewrites("fuse-reshape-after-dense", """
                  func.func @f(%x: tensor<?x4x6xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x4xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                -   %f = tfl.pseudo_const dense<[-1, 4]> : tensor<2xi32>
                -   %s = tfl.pseudo_const dense<[-1, 6, 5]> : tensor<3xi32>
                -   %r = tfl.reshape(%x, %f)
                -   %d = tfl.fully_connected(%r, %w, %b)
                -   %y = tfl.reshape(%d, %s)
                +   %s = tfl.pseudo_const dense<[-1, 6, 4]> : tensor<3xi32>
                +   %r = tfl.reshape(%x, %s)
                +   %y = tfl.fully_connected(%r, %w, %b) {keep_num_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void reductionKeepsTheAxesThatFollowADenseLayer() {
        assertRewrites("fuse-reshape-after-dense", """
                  func.func @f(%x: tensor<?x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x4xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                    %a = tfl.pseudo_const dense<[1]> : tensor<1xi32>
                -   %s = tfl.pseudo_const dense<[-1, 1, 5]> : tensor<3xi32>
                -   %m = tfl.mean(%x, %a)
                -   %d = tfl.fully_connected(%m, %w, %b)
                -   %y = tfl.reshape(%d, %s)
                +   %m = tfl.mean(%x, %a) {keep_dims = true}
                +   %y = tfl.fully_connected(%m, %w, %b) {keep_num_dims = true}
                    return %y
                  }
                """);
    }

    @Test
    void reshapeThatCutsTheUnitsStaysBehind() {
        assertDeclines("fuse-reshape-after-dense", "changes the rows", """
                  func.func @f(%x: tensor<4x6xf32>) {
                    %w = tfl.pseudo_const random : tensor<6x4xf32>
                    %b = tfl.pseudo_const random : tensor<6xf32>
                    %f = tfl.pseudo_const dense<[6, 4]> : tensor<2xi32>
                    %s = tfl.pseudo_const dense<[2, 6, 3]> : tensor<3xi32>
                    %r = tfl.reshape(%x, %f)
                    %d = tfl.fully_connected(%r, %w, %b)
                    %y = tfl.reshape(%d, %s)
                    return %y
                  }
                """);
    }

    @Test
    void reshapeIntoOtherAxesStays() {
        assertDeclines("fuse-reshape-after-dense", "changes the rows", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<5x4xf32>
                    %b = tfl.pseudo_const random : tensor<5xf32>
                    %s = tfl.pseudo_const dense<[3, 2, 5]> : tensor<3xi32>
                    %d = tfl.fully_connected(%x, %w, %b)
                    %y = tfl.reshape(%d, %s)
                    return %y
                  }
                """);
    }

    @Test
    void transposedOperandIsAdjoint() {
        assertRewrites("fuse-transpose-before-matmul", """
                  func.func @f(%x: tensor<2x3x4xf32>, %z: tensor<2x5x4xf32>) {
                -   %p = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                -   %t = tfl.transpose(%z, %p)
                -   %y = tfl.batch_matmul(%x, %t)
                +   %y = tfl.batch_matmul(%x, %z) {adj_y = true}
                    return %y
                  }
                """);
    }

    @Test
    void rightSideOfAnOddDepthStaysFlipped() {
        assertDeclines("fuse-transpose-before-matmul", "without adj_y", """
                  func.func @f(%x: tensor<2x3x5xf32>, %z: tensor<2x5x4xf32>) {
                    %p = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                    %t = tfl.transpose(%z, %p)
                    %y = tfl.batch_matmul(%x, %t) {adj_y = true}
                    return %y
                  }
                """);
    }

    @Test
    void leftSideOfAnOddDepthStaysLeft() {
        assertDeclines("fuse-transpose-after-matmul", "without adj_y", """
                  func.func @f(%x: tensor<2x5x3xf32>, %z: tensor<2x4x5xf32>) {
                    %p = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                    %m = tfl.batch_matmul(%x, %z) {adj_x = true, adj_y = true}
                    %y = tfl.transpose(%m, %p)
                    return %y
                  }
                """);
    }

    @Test
    void transposeOfTheBatchStays() {
        assertDeclines("fuse-transpose-before-matmul", "last two axes", """
                  func.func @f(%x: tensor<2x2x2xf32>) {
                    %p = tfl.pseudo_const dense<[1, 2, 0]> : tensor<3xi32>
                    %t = tfl.transpose(%x, %p)
                    %y = tfl.batch_matmul(%x, %t)
                    return %y
                  }
                """);
    }

    @Test
    void transposedProductSwapsItsOperands() {
        assertRewrites("fuse-transpose-after-matmul", """
                  func.func @f(%x: tensor<2x3x4xf32>, %z: tensor<2x5x4xf32>) {
                -   %p = tfl.pseudo_const dense<[0, 2, 1]> : tensor<3xi32>
                -   %m = tfl.batch_matmul(%x, %z) {adj_y = true}
                -   %y = tfl.transpose(%m, %p)
                +   %y = tfl.batch_matmul(%z, %x) {adj_x = false, adj_y = true}
                    return %y
                  }
                """);
    }

    @Test
    void productTransposedAcrossTheBatchStays() {
        assertDeclines("fuse-transpose-after-matmul", "last two axes", """
                  func.func @f(%x: tensor<2x2x2xf32>) {
                    %p = tfl.pseudo_const dense<[1, 0, 2]> : tensor<3xi32>
                    %m = tfl.batch_matmul(%x, %x)
                    %y = tfl.transpose(%m, %p)
                    return %y
                  }
                """);
    }

    @Test
    void reshapeBetweenDenseLayersThatKeepTheirAxesGoes() {
        assertRewrites("fuse-reshape-after-dense", """
                  func.func @f(%x: tensor<2x3x4xf32>) {
                    %w = tfl.pseudo_const random : tensor<4x4xf32>
                    %b = tfl.pseudo_const random : tensor<4xf32>
                -   %s = tfl.pseudo_const dense<[2, 3, 4]> : tensor<3xi32>
                -   %d = tfl.fully_connected(%x, %w, %b)
                -   %r = tfl.reshape(%d, %s)
                +   %r = tfl.fully_connected(%x, %w, %b) {keep_num_dims = true}
                    %y = tfl.fully_connected(%r, %w, %b) {keep_num_dims = true}
                    return %y
                  }
                """);
    }
}
