#include "molweave/core/runtime.h"

namespace molweave {

std::string_view version() { return MOLWEAVE_VERSION; }

}  // namespace molweave
