#include "molweave/models/target.h"

namespace molweave {

std::string_view to_string(TaskType type) {
  switch (type) {
    case TaskType::kRegression: return "regression";
    case TaskType::kClassification: return "classification";
    case TaskType::kMulticlass: break;
  }
  return "multiclass";
}

}  // namespace molweave
