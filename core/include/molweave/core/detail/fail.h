// Throws one of the library's errors with a formatted message.
#pragma once

#include <fmt/format.h>

#include "molweave/core/error.h"

namespace molweave::detail {

template <class Exception, class... Arguments>
[[noreturn]] void fail(fmt::format_string<const Arguments&...> message,
                       const Arguments&... arguments) {
  throw Exception(fmt::format(message, arguments...));
}

}  // namespace molweave::detail
