// Properties of the ops that take raw indices. Their known values are the conformance cases'.
#include <map>
#include <numeric>
#include <set>

#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;

Tensor random_indices(const Shape& shape, Index count, Index seed) {
  const Index size = zeros(shape).size();
  return cast(tensor<Id>(random_ids(size, count, seed), shape),
              seed % 2 == 0 ? DType::kI32 : DType::kI64);
}

// Each seed picks sizes of its own, on both sides of the kernels' vectors, batches and grains.
class Seeded : public testing::TestWithParam<Index> {
 protected:
  const Index seed = GetParam();
  const Index width = std::array{1, 2, 9, 16, 200, 0}[seed % 6];
  const Index rows = RandomKey(seed).below(width < 100 && seed < 6 ? 6000 : 100, 0);
  const Index count = 1 + RandomKey(seed).below(40, 1);
  const Tensor data = noise({rows, width}, seed);
  const Tensor ids = random_indices({rows}, count, seed);
  const std::vector<double> id_list = to_doubles(ids);
  const Tensor column = reshape(ids, {rows, 1});

  // `start`, with each row of the data combined into its id's row.
  Tensor naive_scatter(const Tensor& start, double (*combine)(double, double)) const {
    std::vector<double> out = to_doubles(start);
    for (Index i = 0; i < data.size(); ++i) {
      double& element = out[static_cast<Index>(id_list[i / width]) * width + i % width];
      element = combine(element, data.values<double>()[i]);
    }
    return tensor<double>(out, start.shape());
  }
};

INSTANTIATE_TEST_SUITE_P(, Seeded, testing::Range<Index>(0, 12));

TEST_P(Seeded, SortedAndUnsortedSumsAndTheirGradientsAgree) {
  std::vector<Id> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Id row) { return id_list[row]; });
  const Tensor picks = tensor<Id>(order);
  const Tensor sorted_ids = gather(ids, picks);
  const Index used = rows == 0 ? 0 : static_cast<Index>(max(ids).item()) + 1;
  const std::vector<std::function<Tensor(const Tensor&)>> ways = {
      [&](const Tensor& x) { return unsorted_segment_sum(x, ids, used); },
      [&](const Tensor& x) { return segment_sum(gather(x, picks), sorted_ids); },
      [&](const Tensor& x) { return sparse_segment_sum(x, picks, sorted_ids); },
      [&](const Tensor& x) {
        return scatter_nd(column, x, {used, width});
      }};
  const Tensor expected =
      naive_scatter(zeros({used, width}), [](double a, double b) { return a + b; });
  const Tensor weights = noise({used, width}, -seed);
  for (const auto& way : ways) {
    EXPECT_THAT(way(data), TensorEq(expected));
    EXPECT_THAT(gradient_of([&](const Tensor& x) { return way(x) * weights; }, data),
                TensorEq(gather(weights, ids)));
  }
}

TEST_P(Seeded, ScattersMatchNaiveLoops) {
  const Tensor start = noise({count, width}, 100 + seed);
  EXPECT_THAT(tensor_scatter_nd_update(start, column, data),
              TensorEq(naive_scatter(start, [](double, double b) { return b; })));
  EXPECT_THAT(
      dynamic_stitch({ids, scalar(count)}, {data, zeros({width}, DType::kF64)}),
      TensorEq(naive_scatter(zeros({count + 1, width}), [](double, double b) { return b; })));
  EXPECT_THAT(tensor_scatter_nd_sub(start, column, data),
              TensorEq(naive_scatter(start, [](double a, double b) { return a - b; })));
  EXPECT_THAT(tensor_scatter_nd_max(start, column, data),
              TensorEq(naive_scatter(start, [](double a, double b) { return std::max(a, b); })));
  EXPECT_THAT(
      unsorted_segment_prod(data, ids, count),
      TensorEq(naive_scatter(full({count, width}, 1), [](double a, double b) { return a * b; })));
}

// <gather(t), d> = <t, scatter(d)>, but for the rounding of some 100,000 f64 additions.
TEST_P(Seeded, GatherAndScatterAreAdjoint) {
  const Tensor table = noise({count, 3, width}, 100 + seed);
  const Tensor pairs =
      concat({column, cast(random_indices({rows, 1}, 3, seed + 1), ids.dtype())}, 1);
  EXPECT_THAT(sum(gather_nd(table, pairs) * data),
              TensorNear(sum(table * scatter_nd(pairs, data, table.shape())), 1e-11));
}

TEST_P(Seeded, StitchUndoesPartition) {
  const Tensor positions = cumsum(full({rows}, 1, DType::kI32), 0, {.exclusive = true});
  const std::vector<Tensor> places = dynamic_partition(positions, ids, count);
  const auto round_trip = [&](const Tensor& x) {
    return dynamic_stitch(places, dynamic_partition(x, ids, count));
  };
  EXPECT_THAT(round_trip(data), TensorEq(data));
  EXPECT_THAT(gradient_of([&](const Tensor& x) { return round_trip(x) * data; }, data),
              TensorEq(data));
  for (Index part = 0; part < count; ++part) {
    EXPECT_THAT(gather(ids, places[part]),
                TensorEq(full(places[part].shape(), static_cast<double>(part), ids.dtype())));
    EXPECT_TRUE(std::ranges::is_sorted(places[part].values<Id>()));
  }
}

TEST_P(Seeded, SoftmaxMatchesItsComposedForm) {
  const auto segments = Segments::unsorted(random_ids(rows, count, seed), count);
  const Tensor powers = exp(data - gather(segment_max(data, segments), segments));
  EXPECT_THAT(segment_softmax(data, ids, count),
              TensorEq(powers / gather(segment_sum(powers, segments), segments)));
}

TEST_P(Seeded, HashTableAgreesWithAMap) {
  ShardedHashTable table(scalar<Index>(-1), {.shards = count});
  std::map<Index, Index> expected;
  for (Index round = 0; round < 3; ++round) {
    std::vector<Index> keys;
    std::vector<Index> values;
    for (const Id key : random_ids(rows, 300, seed + round)) {
      keys.push_back(key - 150);
      values.push_back(expected[key - 150] = round * rows + std::ssize(keys));
    }
    table.insert(tensor<Index>(keys), tensor<Index>(values));
  }
  std::vector<Index> asked = {std::numeric_limits<Index>::min()};
  std::vector<Index> answers = {-1};
  for (Index key = -160; key < 160; ++key) {
    asked.push_back(key);
    answers.push_back(expected.contains(key) ? expected[key] : -1);
  }
  EXPECT_THAT(table.lookup(tensor<Index>(asked)), TensorEq(tensor<Index>(answers)));
  const auto [keys, values] = table.export_entries();
  std::map<Index, Index> exported;
  for (Index i = 0; i < keys.size(); ++i)
    exported[keys.values<Index>()[i]] = values.values<Index>()[i];
  EXPECT_EQ(exported, expected);
  EXPECT_EQ(table.size(), std::ssize(expected));
}

TEST_P(Seeded, SetSizesObeyInclusionAndExclusion) {
  const DType dtype = std::array{DType::kF32, DType::kF64, DType::kI32, DType::kI64}[seed % 4];
  const Tensor a = cast(random_indices({count, 2, 5}, 8, seed), dtype);
  const Tensor b = cast(random_indices({count, 2, 3}, 8, seed + 1), dtype);
  const auto sizes = [](const Sets& sets) { return cast(set_size(sets), DType::kF64); };
  EXPECT_THAT(sizes(set_union(a, b)),
              TensorEq(sizes(a) + sizes(b) - sizes(set_intersection(a, b))));
  EXPECT_THAT(sizes(set_union(a, b)), TensorEq(sizes(concat({a, b}, 2))));
  EXPECT_THAT(sizes(set_difference(a, b)), TensorEq(sizes(a) - sizes(set_intersection(a, b))));
  const std::vector<double> all = to_doubles(a);
  EXPECT_EQ(set_size(a).values<Id>()[0], std::ssize(std::set(all.begin(), all.begin() + 5)));
}

TEST(Primitives, GiveTheSameBitsAtAnyThreadCount) {
  for (const Shape& shape : {Shape{150'000, 1}, Shape{20'000, 12}, Shape{1500, 200}}) {
    const Tensor data = noise(shape, 0, DType::kF32);
    const Tensor ids = random_indices({shape[0]}, 700, 0);
    const Tensor column = reshape(ids, {shape[0], 1});
    const Tensor table = noise({700, shape[1]}, 1, DType::kF32);
    const std::vector<std::function<Tensor()>> ops = {
        [&] { return unsorted_segment_sum(data, ids, 700); },
        [&] { return unsorted_segment_min(data, ids, 700); },
        [&] { return segment_softmax(data, ids, 700); },
        [&] { return gather(table, ids); },
        [&] { return tensor_scatter_nd_add(table, column, data); },
        [&] { return concat(dynamic_partition(data, ids, 700), 0); },
        [&] { return dynamic_stitch({ids}, {data}); }};
    for (const auto& op : ops) EXPECT_TRUE(same_at_any_thread_count(op));
  }
}

TEST(SortedIds, AreCheckedAcrossThreadsBorders) {
  std::vector<Id> ids(400'000, 1);
  std::fill(ids.begin() + 200'000, ids.end(), 0);
  with_threads(2, [&] {
    EXPECT_FAILS(segment_sum(zeros({400'000}), tensor<Id>(ids)), OrderError, "ids[200000] = 0");
  });
}

TEST(SortedIds, HaveAMessageForEachWayToBreakTheStrictRule) {
  const auto strictly = [](std::initializer_list<Id> ids) {
    return segment_sum(zeros({3}), tensor<Id>(ids), {.strict = true});
  };
  EXPECT_FAILS(strictly({10, 10, 11}), OrderError,
               "segment_sum: ids[0] = 10; strict ids must start at 0");
  EXPECT_FAILS(strictly({0, 1, 3}), OrderError, "ids[2] = 3 skips an id");
  EXPECT_FAILS(strictly({0, 1, 0}), OrderError, "ids[2] = 0 is less than the one before it");
  EXPECT_FAILS(strictly({0, 0, -1}), RangeError, "ids[2] = -1 is negative");
}

TEST(Primitives, NameTheOpThePositionAndTheValue) {
  const Tensor ids = tensor<Index>({0, -1, 7, 1}, {2, 2});
  EXPECT_FAILS(unsorted_segment_mean(zeros({2, 2}), ids, 3), RangeError,
               "unsorted_segment_mean: ids[1, 0] = 7 is outside [0, 3)");
  EXPECT_FAILS(gather(zeros({9}), ids), RangeError, "gather: indices[0, 1] = -1 is negative");
  EXPECT_FAILS(gather_nd(zeros({9, 9}), ids), RangeError,
               "gather_nd: indices[0, 1] = -1 is outside [0, 9)");
  EXPECT_FAILS(gather(zeros({9}), tensor<Index>({Index{1} << 32})), RangeError, "= 4294967296");
  EXPECT_FAILS(gather(zeros({9}), zeros({1})), InvalidArgument, "must be i32 or i64, not f32");
  EXPECT_FAILS(dynamic_stitch({scalar(0), ids}, {scalar(1.0F), zeros({2, 2})}), RangeError,
               "indices[1][0, 1] = -1");
  EXPECT_FAILS(SparseTensor(ids, zeros({2}), {9, 9}), RangeError, "indices[0] = [0, -1]");
  EXPECT_FAILS(set_size(tensor<double>({1, kNan}, {1, 2})), InvalidArgument, "value 1 is NaN");
  EXPECT_FAILS(ShardedHashTable(zeros({2})).insert(tensor<Id>({1}), zeros({1, 3})), ShapeError,
               "expected [1, 2]");
}

TEST(Primitives, RefuseHugeResultsBeforeAllocating) {
  constexpr Index kHuge = Index{1} << 40;
  const Tensor one = tensor<Id>({0});
  const Tensor wide = zeros({1, 1000});
  EXPECT_FAILS(unsorted_segment_sum(wide, one, Index{1} << 62), LimitError, "unsorted_segment_sum");
  EXPECT_FAILS(unsorted_segment_max(wide, one, 2'000'000'000), LimitError, "unsorted_segment_max");
  EXPECT_FAILS(segment_sum(wide, tensor<Id>({2'000'000'000})), LimitError, "segment_sum");
  EXPECT_FAILS(sparse_segment_mean(wide, one, one, 2'000'000'000), LimitError,
               "sparse_segment_mean");
  EXPECT_FAILS(scatter_nd(reshape(one, {1, 1}), wide, {kHuge, kHuge}), LimitError, "scatter_nd");
  EXPECT_FAILS(dynamic_stitch({tensor<Id>({2'000'000'000})}, {wide}), LimitError, "dynamic_stitch");
  EXPECT_FAILS(dynamic_partition(wide, one, kHuge), LimitError, "dynamic_partition");
  EXPECT_FAILS(tile(wide, {kHuge, kHuge}), LimitError, "tile");
  EXPECT_FAILS(sequence_mask(tensor<Index>({kHuge})), LimitError, "sequence_mask");
  const SparseTensor vast(tensor<Id>({0, 0, 0}, {1, 3}), zeros({1}), {kHuge, kHuge, 1});
  EXPECT_FAILS(sparse_to_dense(vast, scalar(0.0F)), LimitError, "sparse_to_dense");
  EXPECT_FAILS(set_union(vast, vast), LimitError, "set_union");
}

TEST(UnsortedExtremes, CarryNanAndInfinity) {
  const Tensor ids = tensor<Id>({1, 0, 1, 0, 2});
  EXPECT_THAT(unsorted_segment_max(tensor<double>({kNan, 1, 2, kNan, -kInf}), ids, 3),
              TensorEq(tensor<double>({kNan, kNan, -kInf})));
  EXPECT_THAT(unsorted_segment_min(tensor<double>({kNan, 1, 2, kNan, kInf}), ids, 3),
              TensorEq(tensor<double>({kNan, kNan, kInf})));
}

TEST(RowSparseGradient, NamesOnlyTheRowsThatWereGathered) {
  Tape tape;
  const Tensor table = tape.watch(zeros({1000, 1}));
  const Tensor picked = concat(
      {gather(table, tensor<Id>({7, 7})), 3.0 * gather_nd(table, tensor<Id>({5}, {1, 1}))}, 0);
  const Gradient sparse = tape.sparse_gradients(picked, {table}).front();
  ASSERT_TRUE(sparse.rows);
  EXPECT_THAT(tensor(sparse.rows->ids()), TensorEq(tensor<Id>({5, 7, 7})));
  EXPECT_THAT(sparse.values, TensorEq(tensor<float>({3, 1, 1}, {3, 1})));
  EXPECT_THAT(slice(sparse.dense(), 0, 5, 8), TensorEq(tensor<float>({3, 0, 2}, {3, 1})));

  const Gradient mixed = tape.sparse_gradients(sum(picked) + sum(table), {table}).front();
  EXPECT_FALSE(mixed.rows);
  EXPECT_THAT(mixed.values, TensorEq(sparse.dense() + 1.0));
}

TEST(RowSparseGradient, FlowsIntoAStitchWithDuplicates) {
  const auto stitched_then_gathered = [](const std::vector<Tensor>& x) {
    return gather(dynamic_stitch({tensor<Id>({0, 2, 2}), scalar(0)}, x), tensor<Id>({2, 0, 2, 1}));
  };
  EXPECT_TRUE(gradient_matches(stitched_then_gathered, {noise({3, 2}, 0), noise({2}, 1)}));
  const auto of_first = [&](const Tensor& x) { return stitched_then_gathered({x, scalar(0.0F)}); };
  EXPECT_THAT(gradient_of(of_first, zeros({3})), TensorEq(tensor<float>({0, 0, 2})));
}

TEST(Primitives, HaveSecondDerivatives) {
  const Tensor ids = tensor<Id>({1, 0, 1, 1});
  const auto slope = [&](const Tensor& x) {
    Tape tape;
    const Tensor watched = tape.watch(x);
    const Tensor y = unsorted_segment_prod(segment_softmax(cumsum(watched), ids, 2), ids, 2);
    const Tensor first = tape.gradients(y, {watched}, {.differentiable = true}).front();
    return std::pair(sum(first * first).item(), tape.gradients(first * first, {watched}).front());
  };
  const Tensor x = noise({4}, 0);
  const Tensor step = tensor<double>({0, 0, 1e-6, 0});
  const double numeric = (slope(x + step).first - slope(x - step).first) / 2e-6;
  EXPECT_GT(std::abs(numeric), 1e-5);
  EXPECT_NEAR(to_doubles(slope(x).second)[2], numeric, 1e-10);
}

TEST(InPlaceScatter, WritesIntoTheSameMemoryButNeverIntoACopy) {
  Tensor target = tensor<float>({1, 2, 3});
  const float* memory = target.values<float>().data();
  const Tensor twice = tensor<Id>({2, 2}, {2, 1});
  scatter_nd_add(target, twice, tensor<float>({10, 20}));
  scatter_nd_sub(target, twice, tensor<float>({1, 2}));
  scatter_nd_min(target, twice, tensor<float>({25, 40}));
  scatter_nd_max(target, tensor<Id>({0}), scalar(4.0F));
  EXPECT_FAILS(scatter_nd_add(target, tensor<Id>({0, 3}, {2, 1}), full({2}, 1)), RangeError,
               "indices[1, 0] = 3");
  EXPECT_THAT(to_doubles(target), ElementsAre(4, 2, 25));
  EXPECT_EQ(target.values<float>().data(), memory);

  scatter_nd_update(target, tensor<Id>({1, 2, 0}, {3, 1}), target);
  const Tensor snapshot = target;
  scatter_nd_update(target, twice, tensor<float>({8, 9}));
  EXPECT_THAT(to_doubles(snapshot), ElementsAre(25, 4, 2));
  EXPECT_THAT(to_doubles(target), ElementsAre(25, 4, 9));
}

TEST(SpanCounts, GivePrecisionRecallAndF1) {
  const SpanCounts counts{.true_positives = 1, .false_positives = 3, .false_negatives = 1};
  EXPECT_EQ(counts.precision(), 0.25);
  EXPECT_EQ(counts.recall(), 0.5);
  EXPECT_DOUBLE_EQ(counts.f1(), 1.0 / 3);
  EXPECT_EQ(SpanCounts().f1(), 0);
}

}  // namespace
}  // namespace molweave
