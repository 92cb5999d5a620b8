#include "molweave/models/schedule.h"

#include <algorithm>
#include <cmath>

namespace molweave {

std::string_view to_string(Decay decay) {
  return decay == Decay::kLinear ? "linear" : "exponential";
}

std::string_view to_string(OptimizerKind kind) {
  return kind == OptimizerKind::kAdam      ? "adam"
         : kind == OptimizerKind::kAdagrad ? "adagrad"
                                           : "shampoo";
}

std::string_view to_string(RegressionLoss loss) {
  return loss == RegressionLoss::kSquared ? "mse" : "mae";
}

Schedule Schedule::fitted_to(Index rows) const {
  constexpr Index kSteps = 40'000;
  Schedule fitted = *this;
  if (epochs == 0)
    fitted.epochs = std::clamp<Index>(kSteps * batch_size / std::max<Index>(rows, 1), 10, 60);
  return fitted;
}

double Schedule::rate_at(double epoch) const {
  const auto total = static_cast<double>(epochs);
  const double warmup = std::min(warmup_epochs, total / 2);
  if (epoch < warmup) return std::lerp(initial_rate, peak_rate, epoch / warmup);
  if (epoch >= total) return final_rate;
  const double done = (epoch - warmup) / (total - warmup);
  return decay == Decay::kLinear ? std::lerp(peak_rate, final_rate, done)
                                 : peak_rate * std::pow(final_rate / peak_rate, done);
}

}  // namespace molweave
