#include <numeric>

#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;

std::vector<Id> listed(std::span<const Id> ids) { return {ids.begin(), ids.end()}; }

TEST(Segments, GroupsRowsStably) {
  const auto segments = Segments::unsorted({2, 0, 2, 0}, 4);
  EXPECT_THAT(listed(segments.offsets()), ElementsAre(0, 2, 2, 4, 4));
  EXPECT_THAT(listed(segments.order()), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(listed(Segments::from_sizes(std::vector{2, 0, 1}).ids()), ElementsAre(0, 0, 2));
  EXPECT_THAT(listed(Segments::uniform(2, 2).ids()), ElementsAre(0, 0, 1, 1));
}

TEST(Segments, RejectsBadIds) {
  EXPECT_FAILS(Segments::sorted({0, 2, 1}, 3), OrderError, "ids[2] = 1 follows 2");
  EXPECT_FAILS(Segments::unsorted({0, 3}, 3), RangeError, "ids[1] = 3 is outside [0, 3)");
  EXPECT_FAILS(Segments::sorted({-1}, 3), RangeError, "ids[0] = -1");
  EXPECT_FAILS(Segments::unsorted({}, -1), InvalidArgument, "count is -1");
  EXPECT_FAILS(Segments::unsorted({}, Index{1} << 62), LimitError, "the limit");
  EXPECT_FAILS(Segments::uniform(1 << 20, 1 << 20), LimitError, "the number of rows");
  EXPECT_FAILS(Segments::from_sizes(std::vector{1, -1}), RangeError, "sizes[1] = -1");
}

TEST(SegmentOps, LeaveEmptySegmentsAtZero) {
  const auto segments = Segments::sorted({0, 0, 2}, /*count=*/4);
  const Tensor data = tensor<float>({-1, -2, 5});
  EXPECT_THAT(segment_sum(data, segments), TensorEq(tensor<float>({-3, 0, 5, 0})));
  EXPECT_THAT(segment_mean(data, segments), TensorEq(tensor<float>({-1.5, 0, 5, 0})));
  EXPECT_THAT(segment_max(data, segments), TensorEq(tensor<float>({-1, 0, 5, 0})));
  EXPECT_THAT(segment_min(data, segments), TensorEq(tensor<float>({-2, 0, 5, 0})));
  EXPECT_THAT(gather(tensor<float>({7, 8, 9, 10}), segments), TensorEq(tensor<float>({7, 7, 9})));
}

struct ReductionCase {
  const char* name;
  Tensor (*op)(const Tensor&, const Segments&);
  double (*naive)(const std::vector<double>&);
};

void PrintTo(const ReductionCase& reduction, std::ostream* out) { *out << reduction.name; }

double total(const std::vector<double>& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

class SegmentReduction : public testing::TestWithParam<ReductionCase> {};

INSTANTIATE_TEST_SUITE_P(
    , SegmentReduction,
    testing::Values(ReductionCase{"segment_sum", segment_sum, total},
                    ReductionCase{"segment_mean", segment_mean,
                                  [](const std::vector<double>& x) {
                                    return total(x) / static_cast<double>(x.size());
                                  }},
                    ReductionCase{"segment_max", segment_max,
                                  [](const std::vector<double>& x) { return std::ranges::max(x); }},
                    ReductionCase{"segment_min", segment_min, [](const std::vector<double>& x) {
                                    return std::ranges::min(x);
                                  }}));

// Whole numbers make every order of addition exact.
TEST_P(SegmentReduction, MatchesNaiveLoopsAtEveryWidthAndType) {
  constexpr Index kRows = 23;
  constexpr Index kCount = 9;
  for (const Index width : {0, 1, 3, 4, 7, 16, 19, 64, 70, 150}) {
    const std::vector<Id> ids = random_ids(kRows, kCount, width);
    const Tensor data = cast(noise({kRows, width}, width) * 100.0, DType::kI32);
    std::vector<std::vector<double>> groups(kCount * width);
    for (Index i = 0; i < data.size(); ++i) {
      groups[ids[i / width] * width + i % width].push_back(data.values<Id>()[i]);
    }
    std::vector<double> expected(groups.size());
    std::ranges::transform(groups, expected.begin(), [](const auto& group) {
      return group.empty() ? 0 : GetParam().naive(group);
    });
    for (const DType dtype : {DType::kF32, DType::kF64, DType::kI32, DType::kI64}) {
      EXPECT_THAT(GetParam().op(cast(data, dtype), Segments::unsorted(ids, kCount)),
                  TensorEq(cast(tensor<double>(expected, {kCount, width}), dtype)));
    }
  }
}

TEST_P(SegmentReduction, GradientMatchesFiniteDifferences) {
  const auto segments = Segments::unsorted({2, 0, 2, 2}, 4);
  EXPECT_TRUE(gradient_matches([&](const Tensor& x) { return GetParam().op(x, segments); },
                               noise({4, 2, 2}, 0)));
}

TEST_P(SegmentReduction, CarriesNanFromAnyPosition) {
  for (Index position = 0; position < 3; ++position) {
    Tensor data = noise({3, 20}, 0);
    std::fill_n(data.mutable_values<double>().begin() + 20 * position, 20, kNan);
    EXPECT_THAT(GetParam().op(data, Segments::uniform(1, 3)),
                TensorEq(full({1, 20}, kNan, DType::kF64)));
  }
}

TEST_P(SegmentReduction, GivesTheSameBitsAtAnyThreadCount) {
  const Tensor data = noise({20'000, 10}, 0, DType::kF32);
  const auto segments = Segments::unsorted(random_ids(20'000, 500, 0), 500);
  EXPECT_TRUE(same_at_any_thread_count([&] { return GetParam().op(data, segments); }));
}

TEST_P(SegmentReduction, TakesNoRowsAndRejectsTheWrongNumber) {
  EXPECT_THAT(GetParam().op(zeros({0, 2}), Segments::sorted({}, 3)), TensorEq(zeros({3, 2})));
  EXPECT_THAT(GetParam().op(zeros({0, 2}), Segments()), TensorEq(zeros({0, 2})));
  EXPECT_FAILS(GetParam().op(zeros({3}), Segments::uniform(1, 2)), ShapeError, GetParam().name);
  EXPECT_FAILS(GetParam().op(scalar(1.0), Segments::uniform(1, 1)), ShapeError, "expected 1 rows");
}

TEST(SegmentMax, TiesShareTheGradient) {
  const auto largest = [](const Tensor& x) { return segment_max(x, Segments::uniform(1, 3)); };
  EXPECT_THAT(gradient_of(largest, tensor<float>({4, 1, 4})),
              TensorEq(tensor<float>({0.5, 0, 0.5})));
}

Links random_links(Index links, Index sources, Index targets, Index seed) {
  return {Segments::unsorted(random_ids(links, sources, seed), sources),
          Segments::unsorted(random_ids(links, targets, -1 - seed), targets)};
}

TEST(GatherSum, MatchesItsComposedForm) {
  const Links first = random_links(30, 5, 8, 0);
  const Links second = random_links(4, 6, 8, 1);
  const Tensor a = noise({5, 70}, 0);
  const Tensor b = noise({6, 70}, 1);
  const Tensor composed = segment_sum(gather(a, first.source), first.target);
  EXPECT_THAT(gather_sum({{a, first}}), TensorEq(composed));
  EXPECT_THAT(
      gather_sum({{a, first}, {b, second}}, Activation::kRelu),
      TensorNear(relu(composed + segment_sum(gather(b, second.source), second.target)), 1e-15));
}

TEST(GatherSum, GradientsMatchFiniteDifferences) {
  const auto step = [](const std::vector<Tensor>& x) {
    return gather_sum({{x[0], random_links(9, 3, 4, 0)}, {x[1], random_links(5, 2, 4, 1)}},
                      Activation::kRelu);
  };
  EXPECT_TRUE(gradient_matches(step, {noise({3, 2}, 0), noise({2, 2}, 1)}));
  const auto picked = [](const Tensor& x) { return gather(x, Segments::unsorted({2, 0, 2}, 3)); };
  EXPECT_TRUE(gradient_matches(picked, noise({3, 2}, 0)));
}

TEST(GatherSum, RejectsMisfits) {
  const Links links = random_links(4, 2, 3, 0);
  EXPECT_FAILS(gather_sum({}), InvalidArgument, "no terms");
  EXPECT_FAILS(gather_sum({{zeros({3}), links}}), ShapeError, "expected 2 rows");
  EXPECT_FAILS(gather_sum({{zeros({2}), {links.source, Segments()}}}), ShapeError,
               "4 sources and 0");
  EXPECT_FAILS(gather_sum({{zeros({2}), links}, {zeros({2, 2}), links}}), ShapeError,
               "[3] and another [3, 2]");
}

// A chain of three atoms, a lone atom, and a molecule with none.
GraphBatchParts three_molecules() {
  return {.atom_counts = {3, 1, 0},
          .atom_types = {0, 0, 1, 1},
          .bond_types = {1, 0},
          .bond_atoms = {0, 1, 1, 2},
          .atom_table = tensor<float>({6, 8}, {2, 1}),
          .bond_table = tensor<float>({1, 2}, {2, 1})};
}

TEST(GraphBatch, GivesEachBondTwoEdges) {
  const GraphBatch graph(three_molecules());
  EXPECT_EQ(graph.molecule_count(), 3);
  EXPECT_THAT(listed(graph.atom_split().ids()), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(listed(graph.edge_source().ids()), ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(listed(graph.edge_target().ids()), ElementsAre(1, 0, 2, 1));
  EXPECT_THAT(listed(graph.reverse_edge().ids()), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(graph.atom_features(), TensorEq(tensor<float>({6, 6, 8, 8}, {4, 1})));
  EXPECT_THAT(graph.edge_features(), TensorEq(tensor<float>({2, 2, 1, 1}, {4, 1})));
}

TEST(GraphBatch, RejectsPartsThatDisagree) {
  const auto with = [](std::vector<Id> GraphBatchParts::*part, std::vector<Id> values) {
    GraphBatchParts parts = three_molecules();
    parts.*part = std::move(values);
    return GraphBatch(parts);
  };
  EXPECT_FAILS(with(&GraphBatchParts::bond_atoms, {0, 1, 2, 3}), RangeError,
               "bond 1 joins molecules 0 and 1");
  EXPECT_FAILS(with(&GraphBatchParts::bond_atoms, {0, 1, 2, 4}), RangeError, "bond_atoms");
  EXPECT_FAILS(with(&GraphBatchParts::bond_atoms, {0, 1}), ShapeError, "two for each");
  EXPECT_FAILS(with(&GraphBatchParts::atom_types, {0}), ShapeError, "1 atom_types for 4 atoms");
  EXPECT_FAILS(with(&GraphBatchParts::atom_types, {0, 0, 0, 2}), RangeError, "atom_types");
}

}  // namespace
}  // namespace molweave
