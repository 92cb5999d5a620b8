// libFuzzer's entry point. FUZZ_TARGET names one of fuzz_targets().
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kName = std::getenv("FUZZ_TARGET");
  static const molweave::FuzzTarget kTarget =
      molweave::fuzz_targets().at(kName != nullptr ? kName : "table");
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
