#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "molweave/core/random.h"
#include "molweave/io/detail/files.h"
#include "support/files.h"

namespace molweave {
namespace {

// Each target's folder holds its seeds, and the inputs with which libFuzzer once broke it.
TEST(Fuzzing, NoStoredInputOrMutationOfOneBreaksAParser) {
  for (const auto& [name, target] : fuzz_targets()) {
    for (const auto& entry : std::filesystem::directory_iterator(fixture("fuzz/" + name))) {
      std::string bytes = detail::read_file(entry.path());
      for (Index round = 0; round < 20; ++round) {
        EXPECT_NO_THROW(target(bytes)) << entry.path() << ", round " << round;
        const RandomKey key(round);
        bytes[key.below(std::ssize(bytes), 0)] = bytes[key.below(std::ssize(bytes), 1)];
      }
    }
  }
}

}  // namespace
}  // namespace molweave
