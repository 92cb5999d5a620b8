// Python's pickles, as inert data. Nothing is imported, called or built: a class is a name, and a
// call of one is an object that remembers its arguments. Faults throw FileError.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/core/index.h"

namespace molweave::detail {

/// Values refer to each other, perhaps in cycles, and belong to their Pickle.
struct PickleValue {
  enum class Kind : std::uint8_t {
    kNone,
    kNumber,      // Also a boolean.
    kText,        // Also bytes.
    kList,        // Also a tuple or a set.
    kName,        // Of a class or function, with its module.
    kObject,      // A dict, or a call of the name in `text` with the arguments `items`.
    kPersistent,  // A reference to data outside the pickle, described by `items`.
  };

  Kind kind = Kind::kNone;
  double number = 0;
  std::string_view text;
  std::vector<const PickleValue*> items;
  std::vector<std::pair<const PickleValue*, const PickleValue*>> entries;
  const PickleValue* state = nullptr;

  /// An entry of this, or else of its state. One that is None counts as absent.
  const PickleValue* find(std::string_view key) const;
  const PickleValue& operator[](std::string_view key) const;
  const PickleValue& item(std::size_t position) const;

  Index as_integer() const;
  double as_number() const;
  /// Whether the entry is there and true, as Python would see it.
  bool flag(std::string_view key) const;
  /// The last part of a name, or of an object's class.
  std::string_view short_name() const { return text.substr(text.rfind('.') + 1); }
};

class Pickle {
 public:
  /// Reads one pickle off the front of `bytes`, which must outlive this.
  explicit Pickle(std::string_view& bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }
  const std::deque<PickleValue>& values() const { return values_; }

 private:
  class Machine;
  std::deque<PickleValue> values_;
  std::deque<std::string> names_;
  const PickleValue* root_ = nullptr;
};

}  // namespace molweave::detail
