!image = tensor<8x8x4xf32>
!filter = tensor<3x3x4x4xf32>

func.func @layers(%x: !image, %w: !filter, %b: tensor<4xf32>) -> (!image, !image, !image) {
  %0 = net.conv linear(%x, %w) : (!image, !filter) -> !image
  %1 = net.bias_add %0, %b : !image, tensor<4xf32>
  %2 = net.relu %1 : !image
  // This one has several users, so it stays apart from its activation.
  %3 = net.conv linear(%2, %w) : (!image, !filter) -> !image
  %4 = net.cos %3 : !image
  %5 = net.tanh %3 : !image
  %6 = net.sin %3 : !image
  return %4, %5, %6 : !image, !image, !image
}
