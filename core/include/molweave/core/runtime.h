// The version, the number of threads and the instruction set.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace molweave {

/// Such as "0.1.0".
std::string_view version();

/// The threads that an op called from here would use: by default, one for each available core.
int thread_count();

/// Runs `work`, whose ops use `count` threads. No result depends on the count.
/// Throws InvalidArgument outside 1 .. 1024, and whatever `work` throws.
void with_threads(int count, const std::function<void()>& work);

/// The instruction sets that this machine runs, best first: some of "avx512", "avx2", "sse4" and
/// "neon", then "baseline".
std::vector<std::string_view> instruction_sets();

/// The one in use: the best, unless use_instruction_set() chose another.
std::string_view instruction_set();

/// For the whole process. Results differ by rounding between instruction sets.
/// Throws InvalidArgument if `name` is not one of instruction_sets().
void use_instruction_set(std::string_view name);

}  // namespace molweave
