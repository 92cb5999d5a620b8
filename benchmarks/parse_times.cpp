// What RDKit's default parse costs, as the yardstick for prediction. FILE has one SMILES a line.
//   parse_times FILE        a bare threaded loop of SmilesToMol, to be timed as a whole command
//   parse_times FILE MODEL  microseconds for one molecule at a time, parsed and predicted, as JSON
#include <GraphMol/RWMol.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <fmt/format.h>

#include <atomic>

#include "molweave/core/detail/parallel.h"
#include "molweave/molweave.h"
#include "timing.h"

namespace molweave::benchmarks {
namespace {

unsigned parse(const std::string& smiles) {
  return std::unique_ptr<RDKit::RWMol>(RDKit::SmilesToMol(smiles))->getNumAtoms();
}

void bare_loop(const std::vector<std::string>& smiles) {
  std::atomic<Index> atoms = 0;
  detail::parallel_for(std::ssize(smiles), 64, [&](Index begin, Index end) {
    Index count = 0;
    for (Index i = begin; i < end; ++i) count += parse(smiles[i]);
    atoms += count;
  });
  fmt::print("{} atoms\n", atoms.load());
}

// The predictor is warmed on all but the last molecules. Those are then timed twice: as molecules
// that it has never seen, and again.
void one_at_a_time(const std::vector<std::string>& smiles, const Predictor& predictor) {
  constexpr std::size_t kTimed = 4000;
  constexpr std::size_t kTurn =
      100;  // The contenders take turns, so that noise falls on all alike.
  if (smiles.size() <= kTimed) throw Error("the file is too short");
  predictor.predict(std::vector(smiles.begin(), smiles.end() - kTimed));
  double parsing = 0;
  double unseen = 0;
  double seen = 0;
  for (std::size_t first = smiles.size() - kTimed; first < smiles.size(); first += kTurn) {
    const auto turn = [&](const auto& work) {
      return 1e6 / kTimed * seconds_of([&] {
               std::ranges::for_each(std::span(smiles).subspan(first, kTurn), work);
             });
    };
    const auto predict = [&](const std::string& one) { predictor.predict_one(one); };
    parsing += turn(parse);
    unseen += turn(predict);
    seen += turn(predict);
  }
  fmt::print("{{\"SmilesToMol\": {:.1f}, \"unseen\": {:.1f}, \"seen\": {:.1f}}}\n", parsing, unseen,
             seen);
}

}  // namespace
}  // namespace molweave::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = molweave::benchmarks;
  if (argc != 2 && argc != 3) return fmt::print(stderr, "usage: parse_times FILE [MODEL]\n"), 2;
  const std::vector<std::string> smiles = benchmarks::read_lines(argv[1]);
  if (argc == 2) {
    benchmarks::bare_loop(smiles);
  } else {
    benchmarks::one_at_a_time(smiles, molweave::Predictor(molweave::Model::load(argv[2])));
  }
}
