// One function for each parser of ours. Each takes any bytes, and may only return: a crash, or an
// exception other than molweave's own, is a fault. libFuzzer drives them (scripts/fuzz), and the
// tests replay what it has found.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace molweave {

using FuzzTarget = void (*)(std::string_view bytes);

const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace molweave
