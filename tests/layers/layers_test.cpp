#include <cmath>

#include "molweave/layers/dense.h"
#include "molweave/layers/distances.h"
#include "molweave/layers/losses.h"
#include "molweave/layers/readout.h"
#include "molweave/layers/weave.h"
#include "support/networks.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;

TEST(Scope, NamesParametersAndSeedsThemByName) {
  Parameters first;
  Parameters second;
  const Linear other(Scope(second, RandomKey(1)) / "other", {.inputs = 4, .outputs = 2});
  for (Parameters* parameters : {&first, &second}) {
    const Mlp mlp(Scope(*parameters, RandomKey(1)) / "head",
                  {.inputs = 4, .hidden = {3}, .outputs = 2});
  }
  EXPECT_THAT(first.names(),
              ElementsAre("head.0.weight", "head.0.bias", "head.1.weight", "head.1.bias"));
  EXPECT_THAT(first[0], TensorEq(second[*second.find("head.0.weight")]));
  EXPECT_THAT(to_doubles(first[0]), testing::Each(testing::DoubleNear(0, 0.5)));
}

TEST(Scope, RejectsClashesAndMisfits) {
  Parameters parameters;
  const Scope scope(parameters, RandomKey());
  const Linear layer(scope, {.inputs = 2, .outputs = 2});
  const Scope loaded = Scope::existing(parameters);
  EXPECT_FAILS(Linear(scope, {.inputs = 2, .outputs = 2}), InvalidArgument, "\"weight\" exists");
  EXPECT_FAILS(Linear(loaded, {.inputs = 3, .outputs = 2}), ShapeError, "expected [3, 2]");
  EXPECT_FAILS(Linear(loaded / "a", {.inputs = 2, .outputs = 2}), InvalidArgument,
               "\"a.weight\" is missing");
  EXPECT_FAILS(layer(Context(Parameters()), zeros({1, 2})), RangeError, "other Parameters");
}

TEST(Mlp, RectifiesAllButTheLastLayer) {
  Parameters parameters;
  parameters.add("0.weight", tensor<float>({1, -1}, {1, 2}));
  parameters.add("0.bias", zeros({2}));
  parameters.add("1.weight", tensor<float>({-1, -1}, {2, 1}));
  parameters.add("1.bias", tensor<float>({1}));
  const Mlp one_minus_abs(Scope::existing(parameters), {.inputs = 1, .hidden = {2}, .outputs = 1});
  EXPECT_THAT(one_minus_abs(Context(parameters), tensor<float>({3, -5}, {2, 1})),
              TensorEq(tensor<float>({-2, -4}, {2, 1})));
}

TEST(Mlp, GradientsMatchFiniteDifferences) {
  Parameters parameters;
  const Mlp mlp(Scope(parameters, RandomKey(2)), {.inputs = 3, .hidden = {4, 4}, .outputs = 2});
  EXPECT_TRUE(parameter_gradients_match(parameters, [&](const Context& context) {
    return mlp(context, noise({5, 3}, 0));
  }));
}

TEST(Dropout, KeepsTheMeanAndActsOnlyInTraining) {
  Parameters none;
  const Dropout dropout(Scope(none, RandomKey()), 0.75);
  const Tensor ones = full({40'000}, 1);
  EXPECT_THAT(dropout(Context(none), ones), TensorEq(ones));

  Tape tape;
  const Context training(none, tape, RandomKey(1));
  const Tensor dropped = dropout(training, ones);
  EXPECT_EQ(max(dropped).item(), 4);
  EXPECT_NEAR(mean(dropped).item(), 1, 0.045);  // Five standard errors.
  EXPECT_THAT(dropout(training, ones), TensorEq(dropped));
  EXPECT_THAT(dropout(training, ones, 1), testing::Not(TensorEq(dropped)));
  EXPECT_THAT(dropout(Context(none, tape, RandomKey(2)), ones), testing::Not(TensorEq(dropped)));
  EXPECT_FAILS(Dropout(Scope(none, RandomKey()), 1), InvalidArgument, "rate is 1");
}

TEST(Readout, PoolsEachMoleculeAndKeepsAnEmptyLastOne) {
  const Tensor atoms = tensor<float>({1, 3, -8}, {3, 1});
  const auto split = Segments::sorted({0, 0, 1}, 3);
  const auto pooled = [&](Pooling pooling) {
    Parameters parameters;
    const Readout readout(Scope(parameters, RandomKey()), 1, {pooling, 4});
    if (parameters.size() > 0) parameters[0] = full({1, 1}, std::log(3) / 2);  // Weights of 1 to 3.
    const Context context(parameters);
    const Tensor result = readout(context, atoms, split);
    const Links shared{Segments::unsorted({2, 0, 1}, 3), split};
    EXPECT_THAT(readout(context, tensor<float>({3, -8, 1}, {3, 1}), shared), TensorEq(result));
    return reshape(result, {3});
  };
  EXPECT_THAT(pooled(Pooling::kSum), TensorEq(tensor<float>({4, -8, 0})));
  EXPECT_THAT(pooled(Pooling::kMean), TensorEq(tensor<float>({2, -8, 0})));
  EXPECT_THAT(pooled(Pooling::kScaledSum), TensorEq(tensor<float>({1, -2, 0})));
  EXPECT_THAT(pooled(Pooling::kMax), TensorEq(tensor<float>({3, -8, 0})));
  EXPECT_THAT(pooled(Pooling::kAttention), TensorNear(tensor<float>({2.5, -8, 0}), 1e-6));
}

TEST(BatchNorm, TrainsOnTheBatchAndPredictsFromRunningStatistics) {
  Parameters parameters;
  const BatchNorm norm(Scope(parameters, RandomKey()), {.width = 1, .epsilon = 5, .rate = 0.5});
  parameters = in_f64(parameters);
  Tape tape;
  const Context training(parameters, tape, RandomKey());
  EXPECT_THAT(norm(training, tensor<double>({2, 6}, {2, 1})),
              TensorNear(tensor<double>({-2.0 / 3, 2.0 / 3}, {2, 1}), 1e-15));
  const Context untaped = [&] {
    Tape ended;
    return Context(parameters, ended, RandomKey());
  }();
  EXPECT_TRUE(
      gradient_matches([&](const Tensor& x) { return norm(untaped, x); }, noise({5, 1}, 0)));
  training.store_statistics(parameters);  // Half way from 0 and 1 to 4 and 4.
  EXPECT_THAT(norm(Context(parameters), tensor<double>({3}, {1, 1})),
              TensorNear(full({1, 1}, 1 / std::sqrt(7.5), DType::kF64), 1e-15));
  EXPECT_FAILS(norm(training, zeros({2, 2})), ShapeError, "[rows, 1]");
}

TEST(GaussianHistogram, PutsAFeatureOfAnySizeInTheOutermostBin) {
  const Tensor far = tensor<float>({50, -50, 3e38F, -1e9F}, {4, 1});
  Tensor expected = zeros({4, kHistogramBins});
  for (const Index place : {10, 11, 32, 33}) expected.mutable_values<float>()[place] = 1;
  EXPECT_THAT(gaussian_histogram(far), TensorEq(expected));
  EXPECT_THAT(gradient_of(gaussian_histogram, far), TensorEq(zeros({4, 1})));
}

TEST(ExpandDistances, GivesGaussiansAndAnEnvelopeThatEndsAtTheCutoff) {
  const ExpandedDistances expanded =
      expand_distances(tensor<double>({0, 2, 4, 90}), {.gaussians = 3, .cutoff = 4});
  const double one = std::exp(-0.5);
  const double two = std::exp(-2);
  EXPECT_THAT(
      expanded.gaussians,
      TensorNear(tensor<double>({1, one, two, one, 1, one, two, one, 1, 0, 0, 0}, {4, 3}), 1e-11));
  EXPECT_THAT(*expanded.envelope, TensorNear(tensor<double>({1, 0.5, 0, 0}, {4, 1}), 1e-15));
  EXPECT_FAILS(expand_distances(zeros({1}), {.gaussians = 1}), InvalidArgument, "1 gaussians");
}

TEST(Initializers, HaveTheirRangesAndSpreads) {
  const auto drawn = [](const Initializer& initializer, const Shape& shape) {
    const Tensor x = initializer(RandomKey(3), shape);
    return std::pair(std::sqrt(mean(x * x).item()), std::sqrt(max(x * x).item()));
  };
  const auto is_about = [](double spread, double bound) {
    // 40,000 draws fix a spread to within about 0.4%.
    return testing::Pair(testing::DoubleNear(spread, 0.015 * spread),
                         testing::AllOf(testing::Le(bound), testing::Gt(0.99 * bound)));
  };
  EXPECT_THAT(drawn(uniform(-3, 3), {200, 200}), is_about(std::sqrt(3), 3));
  EXPECT_THAT(drawn(truncated_normal(0.5), {200, 200}), is_about(0.5 * 0.8796, 1));
  EXPECT_THAT(drawn(glorot_uniform(), {4, 50, 200}), is_about(std::sqrt(0.002), std::sqrt(0.006)));
  EXPECT_FAILS(glorot_uniform()(RandomKey(), {3}), ShapeError, "no inputs and outputs");
}

TEST(Initializers, OrthogonalOnesKeepNorms) {
  const Tensor four = tensor<float>({4, 0, 0, 4}, {2, 2});
  const Tensor tall = orthogonal(2)(RandomKey(), {7, 2});
  const Tensor wide = orthogonal(2)(RandomKey(), {2, 7});
  EXPECT_THAT(matmul(tall, tall, {.transpose_a = true}), TensorNear(four, 1e-6));
  EXPECT_THAT(matmul(wide, wide, {.transpose_b = true}), TensorNear(four, 1e-6));
  const Tensor kernel = delta_orthogonal(2)(RandomKey(), {3, 2, 5});
  const Tensor centre = reshape(slice(kernel, 0, 1, 2), {2, 5});
  EXPECT_THAT(matmul(centre, centre, {.transpose_b = true}), TensorNear(four, 1e-6));
  EXPECT_NEAR(sum(kernel * kernel).item(), 8, 1e-5);
}

TEST(Losses, AbsoluteErrorSkipsMissingLabels) {
  const Tensor labels = tensor<double>({1, kNan, 5});
  const auto loss = [&](const Tensor& x) { return absolute_error(x, labels); };
  EXPECT_THAT(loss(tensor<double>({3, 3, 4})), TensorEq(tensor<double>({2, 0, 1})));
  EXPECT_THAT(gradient_of(loss, tensor<double>({3, 3, 4})), TensorEq(tensor<double>({1, 0, -1})));
}

TEST(Losses, GiveKnownValuesAndSkipMissingLabels) {
  const Tensor labels = tensor<double>({1, kNan, 0});
  EXPECT_THAT(squared_error(tensor<double>({3, 5, -1}), labels),
              TensorEq(tensor<double>({4, 0, 1})));
  EXPECT_THAT(binary_cross_entropy(tensor<double>({0, 5, 1000}), labels),
              TensorNear(tensor<double>({std::log(2.0), 0, 1000}), 1e-15));
  EXPECT_THAT(cross_entropy(log(tensor<double>({1, 3, 1, 1, 1, 7}, {3, 2})), labels),
              TensorNear(tensor<double>({std::log(4.0 / 3), 0, std::log(8.0)}), 1e-15));
}

TEST(Losses, GradientsMatchFiniteDifferences) {
  const Tensor labels = tensor<double>({1, kNan, 0});
  for (const auto loss : {squared_error, binary_cross_entropy}) {
    EXPECT_TRUE(gradient_matches([&](const Tensor& x) { return loss(x, labels); }, noise({3}, 0)));
  }
  EXPECT_TRUE(gradient_matches([&](const Tensor& x) { return cross_entropy(x, labels); },
                               noise({3, 4}, 0)));
}

TEST(Losses, RejectMisfits) {
  EXPECT_FAILS(squared_error(zeros({2, 1}), zeros({2})), ShapeError,
               "squared_error: labels have shape [2]");
  EXPECT_FAILS(cross_entropy(zeros({1, 2}), tensor<Id>({2})), RangeError, "labels[0] = 2");
}

}  // namespace
}  // namespace molweave
