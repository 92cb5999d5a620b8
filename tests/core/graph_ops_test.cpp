// Products along links, pairs, neighbour lists, and the smaller ops that the networks lean on.
#include <cmath>
#include <set>

#include "support/tensors.h"

namespace molweave {
namespace {

Segments scattered(Index size, Index count, Index seed) {
  return Segments::unsorted(random_ids(size, count, seed), count);
}

TEST(GatherProducts, MatchTheirComposedFormsAtEveryWidth) {
  const Segments from = scattered(40, 7, 1);
  const Segments by = scattered(40, 9, 2);
  const Segments to = scattered(40, 30, 3);
  for (const Index groups : {1, 3}) {
    for (const Index span : {1, 5, 16, 37, 64, 150}) {
      const Index width = groups * span;
      const Tensor a = noise({7, width}, 4, DType::kF32);
      const Tensor wide = noise({9, width}, 5, DType::kF32);
      const Tensor narrow = noise({9, groups}, 6, DType::kF32);
      const Tensor spread =
          reshape(broadcast_to(reshape(narrow, {9, groups, 1}), {9, groups, span}), {9, width});
      const auto composed = [&](const Tensor& b) {
        return segment_sum(gather(a, from) * gather(b, by), to);
      };
      EXPECT_THAT(gather_product_sum({a, from}, {wide, by}, to), TensorNear(composed(wide), 1e-6));
      EXPECT_THAT(gather_product_sum({a, from}, {narrow, by}, to),
                  TensorNear(composed(spread), 1e-6));
      EXPECT_THAT(gather_dot_sum({a, from}, {wide, by}, to, groups),
                  TensorNear(sum(reshape(composed(wide), {30, groups, span}), 2), 1e-5));
    }
  }
}

TEST(GatherProducts, HaveGradientsAndTheSameBitsOnAnyThreads) {
  const Segments from = scattered(12, 4, 1);
  const Segments by = scattered(12, 3, 2);
  const Segments to = scattered(12, 5, 3);
  const auto product = [&](const std::vector<Tensor>& x) {
    return gather_product_sum({x[0], from}, {x[1], by}, to);
  };
  const auto dot = [&](const std::vector<Tensor>& x) {
    return gather_dot_sum({x[0], from}, {x[1], by}, to, 2);
  };
  EXPECT_TRUE(gradient_matches(product, {noise({4, 6}, 1), noise({3, 6}, 2)}));
  EXPECT_TRUE(gradient_matches(product, {noise({4, 6}, 1), noise({3, 2}, 2)}));
  EXPECT_TRUE(gradient_matches(dot, {noise({4, 6}, 1), noise({3, 6}, 2)}));
  const Factor large{noise({500, 70}, 1, DType::kF32), scattered(5000, 500, 1)};
  EXPECT_TRUE(same_at_any_thread_count(
      [&] { return gather_product_sum(large, large, scattered(5000, 900, 2)); }));
}

TEST(GatherProducts, TakeNoLinksAndRejectMisfits) {
  const Factor a{zeros({2, 6}), Segments::unsorted({}, 2)};
  const Segments to = Segments::unsorted({}, 3);
  EXPECT_THAT(gather_product_sum(a, a, to), TensorEq(zeros({3, 6})));
  EXPECT_FAILS(gather_product_sum(a, {zeros({2, 4}), a.rows}, to), ShapeError,
               "6 columns do not divide into 4");
  EXPECT_FAILS(gather_dot_sum(a, a, to, 0), ShapeError, "0 groups");
  EXPECT_FAILS(gather_product_sum(a, a, Segments::uniform(1, 1)), ShapeError, "0 links");
}

TEST(Activations, AreTheSameFusedAndHaveTwoDerivatives) {
  EXPECT_THAT(activate(tensor<double>({0, 800, -800}), Activation::kShiftedSoftplus),
              TensorNear(tensor<double>({0, 800 - std::log(2), -std::log(2)}), 1e-15));
  const Tensor x = noise({5, 3}, 1);
  const Tensor weight = noise({3, 4}, 2);
  const Links links{scattered(9, 5, 1), scattered(9, 4, 2)};
  for (const Activation f : {Activation::kTanh, Activation::kShiftedSoftplus}) {
    const auto layer = [&](const Tensor& in) { return linear(in, weight, {}, f); };
    EXPECT_THAT(layer(x), TensorEq(activate(matmul(x, weight), f)));
    EXPECT_THAT(gather_sum({{x, links}}, f), TensorEq(activate(gather_sum({{x, links}}), f)));
    EXPECT_TRUE(gradient_matches(layer, x));

    Tape tape;
    const Tensor watched = tape.watch(x);
    const Tensor slope =
        tape.gradients(activate(watched, f), {watched}, {.differentiable = true})[0];
    const Tensor curvature = f == Activation::kTanh ? -2.0 * tanh(x) * (1.0 - tanh(x) * tanh(x))
                                                    : sigmoid(x) * sigmoid(-x);
    EXPECT_THAT(tape.gradients(slope, {watched})[0], TensorNear(curvature, 1e-14));
  }
}

TEST(Erf, MatchesTheStandardLibrary) {
  const Tensor x = concat({4.0 * noise({500}, 1), tensor<double>({0, kInf, -kInf, kNan})}, 0);
  Tensor expected = x;
  for (double& value : expected.mutable_values<double>()) value = std::erf(value);
  EXPECT_THAT(erf(x), TensorEq(expected));
  EXPECT_THAT(erf(cast(x, DType::kF32)), TensorNear(cast(expected, DType::kF32), 6e-7));
  EXPECT_TRUE(gradient_matches([](const Tensor& in) { return erf(in); }, noise({5}, 2)));
}

TEST(Broadcasting, RepeatsARowAsIfItWereCopied) {
  for (const Index rows : {0, 3, 33, 1000}) {
    const Tensor x = noise({rows, 2, 19}, 1);
    for (const Shape& shape : {Shape{19}, Shape{1, 2, 19}}) {
      const Tensor row = noise(shape, 2);
      const Tensor copied = broadcast_to(row, x.shape());
      EXPECT_THAT(x - row, TensorEq(x - copied));
      EXPECT_THAT(row / x, TensorEq(copied / x));
      EXPECT_THAT(
          gradient_of([&](const Tensor& r) { return x * r; }, row),
          TensorNear(
              gradient_of([&](const Tensor& r) { return x * broadcast_to(r, x.shape()); }, row),
              1e-12));
    }
  }
}

TEST(Clamp, PassesNanAndNoGradientFromOutside) {
  const auto clamped = [](const Tensor& x) { return clamp(x, -1, 2); };
  EXPECT_THAT(clamped(tensor<double>({-kInf, 0.5, 3, kNan})),
              TensorEq(tensor<double>({-1, 0.5, 2, kNan})));
  EXPECT_THAT(gradient_of(clamped, tensor<double>({-4, 0.5, 3})),
              TensorEq(tensor<double>({0, 1, 0})));
  EXPECT_FAILS(clamp(zeros({1}), 2, 1), InvalidArgument, "2 is not at most 1");
}

TEST(Transpose, ExchangesTheLastTwoAxes) {
  EXPECT_THAT(transpose(tensor<Id>({1, 2, 3, 4, 5, 6}, {1, 2, 3})),
              TensorEq(tensor<Id>({1, 4, 2, 5, 3, 6}, {1, 3, 2})));
  EXPECT_THAT(transpose(zeros({0, 3})), TensorEq(zeros({3, 0})));
  EXPECT_TRUE(gradient_matches([](const Tensor& x) { return transpose(x); }, noise({2, 3, 4}, 0)));
  EXPECT_FAILS(transpose(zeros({3})), ShapeError, "transpose");
}

TEST(AtomPairs, FindMirrorsAndAddThoseThatAreMissing) {
  using Atoms = std::vector<Id>;
  const AtomPairs pairs(Atoms{0, 1, 2, 2, 1, 0}, 3);
  EXPECT_THAT(pairs.mirror().ids(), testing::ElementsAre(2, 1, 0));
  EXPECT_THAT(pairs.atom_to_pair(), TensorEq(tensor<Id>({0, 1, 2, 2, 1, 0}, {3, 2})));
  EXPECT_THAT(AtomPairs(Atoms{0, 1, 1, 1}, 2).mirror().ids(), testing::ElementsAre(2, 1));
  EXPECT_FAILS(AtomPairs(Atoms{1, 1, 1, 1}, 2), InvalidArgument, "twice");
  EXPECT_FAILS(AtomPairs(Atoms{2, 2}, 2), RangeError, "outside");
}

TEST(FindNeighbours, FindsWhatComparingAllAtomsFinds) {
  for (Index seed = 0; seed < 10; ++seed) {
    const Segments molecules = Segments::from_sizes(std::vector<Id>{40, 0, 1, 29});
    const Tensor positions = noise({70, 3}, seed) * static_cast<double>(1 + seed);
    const auto distance = [&](Id a, Id b) {
      const Tensor difference = slice(positions, 0, a, a + 1) - slice(positions, 0, b, b + 1);
      return std::sqrt(sum(difference * difference).item());
    };
    std::multiset<std::pair<Id, Id>> expected;
    for (Id a = 0; a < 70; ++a) {
      for (Id b = 0; b < 70; ++b) {
        if (a != b && molecules.ids()[a] == molecules.ids()[b] && distance(a, b) < 2.5)
          expected.emplace(a, b);
      }
    }
    const Neighbours near = find_neighbours(positions, molecules, 2.5);
    std::multiset<std::pair<Id, Id>> found;
    for (Index link = 0; link < near.atom.size(); ++link) {
      const auto [a, b] = *found.emplace(near.atom.ids()[link], near.neighbour.ids()[link]);
      EXPECT_DOUBLE_EQ(near.distances.values<double>()[near.pair.ids()[link]], distance(a, b));
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(2 * near.distances.size(), std::ssize(expected));
  }
}

// Comparing all atoms would take 10^10 steps.
TEST(FindNeighbours, TakesALongChainAndRejectsBadInput) {
  const Index atoms = 150'000;
  const Tensor chain = cumsum(full({atoms, 3}, 1));
  EXPECT_EQ(find_neighbours(chain, Segments::uniform(1, atoms), 2).distances.size(), atoms - 1);
  EXPECT_EQ(find_neighbours(zeros({0, 3}), Segments(), 2).atom.size(), 0);
  EXPECT_FAILS(find_neighbours(full({1, 3}, kNan), Segments::uniform(1, 1), 2), InvalidArgument,
               "coordinate nan");
  EXPECT_FAILS(find_neighbours(zeros({1, 3}), Segments::uniform(1, 1), 0), InvalidArgument,
               "cutoff is 0");
}

}  // namespace
}  // namespace molweave
