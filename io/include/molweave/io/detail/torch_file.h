// What torch.save() writes: a pickle, and the storages of its tensors. Faults throw FileError.
#pragma once

#include <map>
#include <memory>

#include "molweave/core/tensor.h"
#include "molweave/io/detail/pickle.h"

namespace molweave::detail {

/// Whether these are the first bytes of a zip archive, or of PyTorch's older layout.
bool is_torch_file(std::string_view bytes);

class TorchFile {
 public:
  /// `bytes` must outlive this.
  explicit TorchFile(std::string_view bytes);

  const PickleValue& root() const { return pickle_->root(); }
  /// A tensor or parameter of f32. It may not be larger than its storage.
  Tensor tensor(const PickleValue& value) const;

 private:
  void read_archive(std::string_view bytes);
  void read_old_layout(std::string_view bytes);

  std::deque<std::string> members_;
  std::map<std::string, std::string_view, std::less<>> storages_;
  std::unique_ptr<Pickle> pickle_;
};

/// A NumPy array of f32 or f64, or a list of numbers.
std::vector<double> numbers_in(const PickleValue& value);

}  // namespace molweave::detail
