// primitive_times THREADS [--traffic]: the best milliseconds of each primitive workload, as JSON.
// Sorted ops get a ready Segments; the others start from raw i32 ids. Results are allocated in
// every call. --traffic prints instead the megabytes that each must at least read and write, and
// under "bandwidth" the machine's megabytes a millisecond in a plain copy of 128 MB.
#include <fmt/format.h>

#include <cstring>

#include "molweave/core/core.h"
#include "molweave/core/detail/parallel.h"
#include "timing.h"

namespace molweave::benchmarks {
namespace {

struct Size {
  const char* name;
  Index rows;
  Index columns;
  Index segments;
};

struct Workload {
  const char* op;
  Index elements_moved;  // Data, indices and result; each element has four bytes.
  std::function<void()> call;
};

std::vector<Workload> workloads(const Size& size) {
  const Index count = size.segments;
  std::vector<Id> ids(size.rows);
  std::vector<Id> quarters(size.rows);
  for (Index i = 0; i < size.rows; ++i) {
    ids[i] = static_cast<Id>(RandomKey(1).below(count, i));
    quarters[i] = ids[i] % 4;
  }
  const Tensor x = random_uniform(RandomKey(0), {size.rows, size.columns}, -2, 2);
  const Tensor table = slice(x, 0, 0, count);
  const Tensor shuffled = tensor<Id>(ids);
  const Tensor column = reshape(shuffled, {size.rows, 1});
  const Tensor parts = tensor<Id>(quarters);
  const Tensor permutation =
      cast(tensor<Index>(random_permutation(RandomKey(2), size.rows)), DType::kI32);
  const std::vector<Tensor> pieces = dynamic_partition(x, parts, 4);
  const std::vector<Tensor> places = dynamic_partition(permutation, parts, 4);
  std::ranges::sort(ids);
  const Segments sorted = Segments::sorted(ids, count);

  const Index reducing = x.size() + table.size();
  return {{"segment_sum", reducing + count, [=] { segment_sum(x, sorted); }},
          {"segment_max", reducing + count, [=] { segment_max(x, sorted); }},
          {"segment_softmax", 2 * x.size() + count, [=] { segment_softmax(x, sorted); }},
          {"unsorted_segment_sum", reducing + size.rows,
           [=] { unsorted_segment_sum(x, shuffled, count); }},
          {"gather", reducing + size.rows, [=] { gather(table, shuffled); }},
          {"scatter_nd", reducing + size.rows, [=] { scatter_nd(column, x, table.shape()); }},
          {"dynamic_partition", 2 * x.size() + size.rows, [=] { dynamic_partition(x, parts, 4); }},
          {"dynamic_stitch", 2 * x.size() + size.rows, [=] { dynamic_stitch(places, pieces); }}};
}

double copy_bandwidth() {
  constexpr Index kElements = 32'000'000;
  const Tensor from = full({kElements}, 1);
  Tensor to = zeros({kElements});
  float* out = to.mutable_values<float>().data();
  return 8e-9 * kElements / best_seconds_of([&] {
           detail::parallel_for(kElements, kElements / thread_count(), [&](Index begin, Index end) {
             std::memcpy(out + begin, from.values<float>().data() + begin,
                         (end - begin) * sizeof(float));
           });
         });
}

void report(bool traffic) {
  std::string json = traffic ? fmt::format(R"("bandwidth": {:.2f})", copy_bandwidth()) : "";
  for (const Size& size :
       {Size{"batch", 3456, 300, 1600}, Size{"readout", 100'000, 128, 4000},
        Size{"narrow", 2'000'000, 16, 200'000}, Size{"scalar", 4'000'000, 1, 400'000}}) {
    for (const Workload& work : workloads(size)) {
      json += fmt::format(R"({}"{}/{}": {:.4f})", json.empty() ? "" : ",\n ", work.op, size.name,
                          traffic ? 4e-6 * static_cast<double>(work.elements_moved)
                                  : 1e3 * best_seconds_of(work.call));
    }
  }
  fmt::print("{{{}}}\n", json);
}

}  // namespace
}  // namespace molweave::benchmarks

int main(int argc, char** argv) {
  const bool traffic = argc == 3 && std::string_view(argv[2]) == "--traffic";
  const int threads = argc == 2 || traffic ? std::atoi(argv[1]) : 0;
  if (threads < 1) return fmt::print(stderr, "usage: primitive_times THREADS [--traffic]\n"), 2;
  molweave::with_threads(threads, [&] { molweave::benchmarks::report(traffic); });
}
