// product_times THREADS: GFLOP/s of a layer's three f32 products, beside OpenBLAS and oneDNN, as
// JSON. Set OMP_NUM_THREADS and OPENBLAS_NUM_THREADS to the same number.
#include <cblas.h>
#include <dnnl.h>
#include <fmt/format.h>

#include <array>
#include <thread>

#include "molweave/core/core.h"
#include "timing.h"

namespace molweave::benchmarks {
namespace {

struct Workload {
  const char* name;
  int m, n, k;
  MatmulOptions options;
};

std::string measure(const Workload& work) {
  const bool ta = work.options.transpose_a;
  const bool tb = work.options.transpose_b;
  const int m = work.m;
  const int n = work.n;
  const int k = work.k;
  const Tensor a = random_uniform(RandomKey(1), ta ? Shape{k, m} : Shape{m, k}, -1, 1);
  const Tensor b = random_uniform(RandomKey(2), tb ? Shape{n, k} : Shape{k, n}, -1, 1);
  const float* left = a.values<float>().data();
  const float* right = b.values<float>().data();
  Tensor result = zeros({m, n});
  float* out = result.mutable_values<float>().data();

  // Ours allocates its result and packs B in every call; the peers write to a ready array.
  const std::array<std::function<void()>, 3> contenders = {
      [&] { matmul(a, b, work.options); },
      [&] {
        cblas_sgemm(CblasRowMajor, ta ? CblasTrans : CblasNoTrans, tb ? CblasTrans : CblasNoTrans,
                    m, n, k, 1, left, ta ? m : k, right, tb ? k : n, 0, out, n);
      },
      [&] {
        dnnl_sgemm(ta ? 'T' : 'N', tb ? 'T' : 'N', m, n, k, 1, left, ta ? m : k, right, tb ? k : n,
                   0, out, n);
      }};
  std::array<double, 3> speeds{};
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      std::this_thread::sleep_for(
          std::chrono::milliseconds(300));  // The last one's threads stop spinning.
      speeds[i] = std::max(speeds[i], 2e-9 * m * n * k / best_seconds_of(contenders[i]));
    }
  }
  const Tensor difference = matmul(a, b, work.options) - result;
  if (max(difference * difference).item() > 1e-5) throw Error("the products disagree");
  return fmt::format(R"("{}": {{"molweave": {:.1f}, "OpenBLAS": {:.1f}, "oneDNN": {:.1f}}})",
                     work.name, speeds[0], speeds[1], speeds[2]);
}

}  // namespace
}  // namespace molweave::benchmarks

int main(int argc, char** argv) {
  using molweave::benchmarks::measure;
  if (argc != 2) return fmt::print(stderr, "usage: product_times THREADS\n"), 2;
  molweave::with_threads(std::stoi(argv[1]), [] {
    fmt::print("{{{},\n", measure({"forward", 3456, 300, 300, {}}));
    fmt::print(" {},\n", measure({"input gradient", 3456, 300, 300, {.transpose_b = true}}));
    fmt::print(" {}}}\n", measure({"weight gradient", 300, 300, 3456, {.transpose_a = true}}));
  });
}
