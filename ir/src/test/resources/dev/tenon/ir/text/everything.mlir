module @all attributes {toy.note = "kept"} {
  func.func private @declared(tensor<*xf32> {toy.a}, i32) -> (tensor<?x3xi1> {toy.b = 1 : i32})
  func.func private @"odd name"() -> ((i32) -> i32)
  func.func @types(%arg0: tensor<0x4xbf16>, %arg1: tensor<!tf_type.string>, %arg2: tensor<2xcomplex<f64>>) {
    %0:2 = "toy.handles"() : () -> (tensor<!tf_type.resource<tensor<?xf32>>>, tensor<*x!tf_type.variant>)
    %1 = "toy.q"(%0#1) : (tensor<*x!tf_type.variant>) -> tensor<4x!quant.uniform<u8:f32, 1.0E-5:128>>
    %2 = "toy.q"() : () -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5,0.25:-3}>>
    %3:4 = "toy.others"() : () -> (none, index, !toy.box<"a>b", [1]>, memref<4x?xf32>)
    %4:2 = "toy.others"() : () -> (tensor<4xi4>, tensor<4xf32, "encoded">)
    return
  }
  func.func @attributes() attributes {toy.entry} {
    "toy.numbers"() {a = -128 : i8, b = 18446744073709551615 : ui64, c = true, d = [1, 2 : i32, 0.5 : f64]} : () -> ()
    "toy.floats"() {a = 0.1 : f32, b = -0.0 : f64, c = 0x7FC00000 : f32, d = 0xFC00 : f16, e = 1.5 : bf16} : () -> ()
    "toy.strings"() {a = "\22\\\0A\00\FF\C3\A9", "b c" = "", d = @"odd name", e = {f, g = tensor<f32>}} : () -> ()
    "toy.shapes"() {a = #tf_type.shape<>, b = #tf_type.shape<*>, c = #tf_type.shape<?x0x3>} : () -> ()
    "toy.opaque"() {a = array<i64: 1, 2>, b = #toy<mode fast>, c = 3 : index, d = @all::@types} : () -> ()
    "toy.dense"() {a = dense<[[1, -2], [3, 4]]> : tensor<2x2xi32>, b = dense<> : tensor<2x0xf32>} : () -> ()
    "toy.dense"() {a = dense<1.0> : tensor<100000x100000xf32>, b = dense<[true, false]> : tensor<2xi1>} : () -> ()
    "toy.dense"() {a = dense<[0x7F800000, 1.4E-45]> : tensor<2xf32>, b = dense<[255, 0]> : tensor<2xui8>} : () -> ()
    "toy.dense"() {a = dense<[(1.0,-2.0), (0.0,3.0)]> : tensor<2xcomplex<f32>>} : () -> ()
    "toy.dense"() {a = dense<["a", ">"]> : tensor<2x!tf_type.string>, b = dense<[1, 2]> : tensor<2xindex>} : () -> ()
    "toy.dense"() {a = dense<"0x01FF"> : tensor<2x!quant.uniform<i8:f32, 0.5>>} : () -> ()
    return
  }
  func.func @regions(%arg0: i1 {toy.name = "x"}) -> i32 {
    %0 = "toy.graph"() ({
      %1 = "toy.next"(%2#1) : (i32) -> i32
      %2:2 = "toy.merge"(%1, %arg0) : (i32, i1) -> (i32, i32)
    }, {
    }, {
    ^bb0:
    }) {after} : () -> i32
    "toy.branch"(%arg0, %0)[^bb1, ^bb2] : (i1, i32) -> ()
  ^bb1:
    return %0 : i32
  ^bb2(%arg1: i32):
    return %arg1 : i32
  }
}
