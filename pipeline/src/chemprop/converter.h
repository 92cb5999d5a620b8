// Builds one of our models from what either version of Chemprop's files says.
#pragma once

#include "molweave/chem/parse.h"
#include "molweave/io/detail/torch_file.h"
#include "molweave/models/detail/model_data.h"

namespace molweave::detail {

[[noreturn]] void refuse_chemprop(std::string_view what);

/// What the last layer gives for each task.
enum class ChempropHead : std::uint8_t {
  kValue,
  kValueAndSpread,  // All tasks' values, then blocks that describe their uncertainty.
  kQuantiles,       // All lower ones, then all upper ones.
  kBinary,
  kMulticlass,
};

/// The readers set `network` and `preparation`, and then add the parts in this order.
class ChempropConverter {
 public:
  explicit ChempropConverter(const TorchFile& file);

  NetworkOptions network;
  Preparation preparation;

  bool has(const std::string& key) const { return state_.find(key) != nullptr; }
  Tensor tensor(const std::string& key) const { return file_.tensor(state_[key]); }

  /// From a name, or from one of PyTorch's modules. PReLU's slope is under `slope_key`.
  Nonlinearity nonlinearity(const PickleValue& activation, const std::string& slope_key) const;

  /// The weights under `prefix`, for the next component. Their sizes tell the features and the
  /// width.
  void add_encoder(const std::string& prefix);
  void add_batch_norm();
  /// `layers` are the prefixes of the linear layers.
  void add_head(const std::vector<std::string>& layers, ChempropHead head, Index tasks,
                const PickleValue* names);
  void scale_targets(std::span<const double> means, std::span<const double> scales);

  ModelData finish();

 private:
  Tensor weight(const std::string& layer) const;

  const TorchFile& file_;
  const PickleValue& state_;
  Index encoders_ = 0;
  Parameters parameters_;
  std::vector<Target> targets_;
  std::vector<std::string> notes_;
};

}  // namespace molweave::detail
