#include <cmath>

#include "molweave/layers/dense.h"
#include "molweave/layers/losses.h"
#include "molweave/layers/readout.h"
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
  const Tensor atoms = tensor<float>({1, 3, 8}, {3, 1});
  const auto split = Segments::sorted({0, 0, 1}, 3);
  EXPECT_THAT(Readout{Pooling::kSum}(atoms, split), TensorEq(tensor<float>({4, 8, 0}, {3, 1})));
  EXPECT_THAT(Readout{Pooling::kMean}(atoms, split), TensorEq(tensor<float>({2, 8, 0}, {3, 1})));
  const Readout quarter{Pooling::kScaledSum, 4};
  EXPECT_THAT(quarter(atoms, split), TensorEq(tensor<float>({1, 2, 0}, {3, 1})));
  EXPECT_THAT(Readout{Pooling::kMean}(atoms, Links{Segments::unsorted({2, 2, 0}, 3), split}),
              TensorEq(tensor<float>({8, 1, 0}, {3, 1})));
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
