#include "molweave/train/schedule.h"

#include <algorithm>
#include <cmath>

namespace molweave {

double Schedule::rate_at(double epoch) const {
  const auto total = static_cast<double>(epochs);
  const double warmup = std::min(warmup_epochs, total / 2);
  if (epoch < warmup) return std::lerp(initial_rate, peak_rate, epoch / warmup);
  if (epoch >= total) return final_rate;
  return peak_rate * std::pow(final_rate / peak_rate, (epoch - warmup) / (total - warmup));
}

}  // namespace molweave
