#include "molweave/core/eigen.h"
#include "support/tensors.h"

namespace molweave {
namespace {

TEST(View, ReadsTheCallersMemoryAndNeverWritesIt) {
  const std::vector<float> values = {1, 2, 3, 4};
  Tensor x = reshape(view<float>(values, {4}), {2, 2});
  EXPECT_EQ(x.values<float>().data(), values.data());
  x.mutable_values<float>()[0] = 9;
  EXPECT_EQ(values[0], 1);
  EXPECT_THAT(x, TensorEq(tensor<float>({9, 2, 3, 4}, {2, 2})));
  EXPECT_FAILS(view<float>(values, {3}), ShapeError, "4 values");
}

TEST(EigenView, SharesMemoryBothWays) {
  Tensor x = tensor<double>({1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(as_eigen<double>(x).data(), x.values<double>().data());
  as_mutable_eigen<double>(x)(1, 0) = 9;
  EXPECT_EQ(to_doubles(x)[3], 9);

  const EigenMatrix<double> matrix = as_eigen<double>(x);
  EXPECT_EQ(view(matrix).values<double>().data(), matrix.data());
  EXPECT_THAT(view(matrix), TensorEq(x));
  EXPECT_THAT(view(matrix.row(1)), TensorEq(tensor<double>({9, 5, 6})));
}

TEST(EigenView, RefusesOtherLayouts) {
  const Eigen::MatrixXf column_major = Eigen::MatrixXf::Zero(2, 3);
  EXPECT_FAILS(view(column_major), InvalidArgument, "row-major");
  EXPECT_FAILS(view(column_major.row(0)), InvalidArgument, "contiguous");
  EXPECT_EQ(view(column_major.transpose()).shape(), (Shape{3, 2}));
  EXPECT_FAILS(as_eigen<float>(zeros({1, 1, 1})), ShapeError, "no vector or matrix");
}

}  // namespace
}  // namespace molweave
