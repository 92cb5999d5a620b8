// sharing_times FILE DEPTH: microseconds a molecule for the network alone, on one thread, by how
// much it may share, as JSON. FILE has one SMILES a line. Batching and planning are timed too.
#include <fmt/format.h>

#include "molweave/models/detail/ensemble.h"
#include "molweave/molweave.h"
#include "timing.h"

namespace molweave::benchmarks {
namespace {

using detail::Sharing;

std::string measure(std::span<const Molecule> molecules, Index depth) {
  detail::Architecture architecture{kAtomFeatures, kBondFeatures};
  architecture.options.depth = depth;
  architecture.targets.emplace_back();
  Parameters parameters;
  const detail::Network network(Scope(parameters, RandomKey()), architecture);
  const auto microseconds = [&](Sharing sharing, Index cache_mb) {
    constexpr std::size_t kBlock = 48;
    const detail::Ensemble ensemble(architecture, {&parameters, 1}, cache_mb << 20);
    return 1e6 / static_cast<double>(molecules.size()) * seconds_of([&] {
             for (std::size_t first = 0; first < molecules.size(); first += kBlock) {
               ensemble.predict(
                   make_batch(molecules.subspan(first, std::min(kBlock, molecules.size() - first))),
                   sharing);
             }
           });
  };
  std::string json = fmt::format(R"({{"dense": {:.1f})", microseconds(Sharing::kNone, 0));
  for (const Index cache_mb : {0, 1, 16, 256}) {
    json += fmt::format(R"(, "{} MiB": {:.1f})", cache_mb, microseconds(Sharing::kEqual, cache_mb));
  }
  return json + "}";
}

}  // namespace
}  // namespace molweave::benchmarks

int main(int argc, char** argv) {
  if (argc != 3) return fmt::print(stderr, "usage: sharing_times FILE DEPTH\n"), 2;
  std::vector<molweave::Molecule> molecules;
  for (const std::string& smiles : molweave::benchmarks::read_lines(argv[1])) {
    molecules.push_back(molweave::parse_molecule(smiles).molecule);
  }
  molweave::with_threads(
      1, [&] { fmt::print("{}\n", molweave::benchmarks::measure(molecules, std::stoi(argv[2]))); });
}
