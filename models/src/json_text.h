// JSON from a file that cannot be trusted.
#pragma once

#include <nlohmann/json.hpp>

#include "molweave/core/error.h"

namespace molweave::detail {

/// Copying a value recurses, so deep nesting is refused as it is read. Throws FileError for that,
/// and nlohmann::json's exceptions for text that is not JSON.
inline nlohmann::ordered_json parse_json(std::string_view text) {
  using Json = nlohmann::ordered_json;
  constexpr int kDeepest = 16;
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kDeepest) throw FileError("the header is nested too deeply");
    return true;
  });
}

}  // namespace molweave::detail
