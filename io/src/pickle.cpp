// The opcodes are those of protocol 2, which PyTorch writes, and the plain ones of protocols 3
// and 4.
#include "molweave/io/detail/pickle.h"

#include <bit>
#include <cmath>
#include <map>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {

using Kind = PickleValue::Kind;

const PickleValue* PickleValue::find(std::string_view key) const {
  for (const PickleValue* holder : {this, state}) {
    if (holder == nullptr) continue;
    for (const auto& [name, value] : holder->entries) {
      if (name->kind == Kind::kText && name->text == key)
        return value->kind == Kind::kNone ? nullptr : value;
    }
  }
  return nullptr;
}

const PickleValue& PickleValue::operator[](std::string_view key) const {
  const PickleValue* value = find(key);
  if (value == nullptr) fail<FileError>("the file has no {}", in_quotes(key));
  return *value;
}

const PickleValue& PickleValue::item(std::size_t position) const {
  if (position >= items.size()) throw FileError("a list in the file is too short");
  return *items[position];
}

double PickleValue::as_number() const {
  if (kind != Kind::kNumber || !std::isfinite(number))
    throw FileError("a setting in the file is not a number");
  return number;
}

Index PickleValue::as_integer() const {
  if (as_number() != std::floor(number) || std::abs(number) > 0x1p40) {
    fail<FileError>("the file has {} for a count", number);
  }
  return static_cast<Index>(number);
}

bool PickleValue::flag(std::string_view key) const {
  const PickleValue* value = find(key);
  return value != nullptr && (value->number != 0 || !value->text.empty() || !value->items.empty() ||
                              !value->entries.empty());
}

class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::string_view& bytes) : pickle_(pickle), bytes_(bytes) {}

  const PickleValue* run() {
    constexpr Index kMostOpcodes = 2'000'000;  // A model has a few thousand.
    for (Index count = 0; count < kMostOpcodes; ++count) {
      const auto opcode = static_cast<unsigned char>(little_endian(1));
      if (opcode == '.') return pop();
      if (!read_plain_value(opcode) && !read_container(opcode) && !read_reference(opcode)) {
        fail<FileError>("the pickle has the opcode 0x{:02x}, which no model needs", opcode);
      }
    }
    fail<FileError>("the pickle has over {} opcodes", kMostOpcodes);
  }

 private:
  bool read_plain_value(unsigned char opcode) {
    switch (opcode) {
      case 0x80: take(1); break;  // PROTO
      case 0x95: take(8); break;  // FRAME
      case 'N': push({}); break;
      case 0x88: push_number(1); break;  // NEWTRUE
      case 0x89: push_number(0); break;  // NEWFALSE
      case 'K': push_number(little_endian(1)); break;
      case 'M': push_number(little_endian(2)); break;
      case 'J': push_number(static_cast<std::int32_t>(little_endian(4))); break;
      case 0x8a: push_number(long_integer(take(little_endian(1)))); break;  // LONG1
      case 'G': push_number(std::bit_cast<double>(__builtin_bswap64(little_endian(8)))); break;
      case 'X':
      case 'B':
      case 'T': push({.kind = Kind::kText, .text = take(little_endian(4))}); break;
      case 0x8c:
      case 'C':
      case 'U': push({.kind = Kind::kText, .text = take(little_endian(1))}); break;
      default: return false;
    }
    return true;
  }

  bool read_container(unsigned char opcode) {
    switch (opcode) {
      case '(': marks_.push_back(stack_.size()); break;
      case ')':
      case ']':
      case 0x8f: push({.kind = Kind::kList}); break;  // The last is EMPTY_SET.
      case '}': push({.kind = Kind::kObject}); break;
      case 't':
      case 0x91: push({.kind = Kind::kList, .items = pop_to_mark()}); break;  // And FROZENSET.
      case 0x85:
      case 0x86:
      case 0x87:
        push({.kind = Kind::kList, .items = pop_last(opcode - 0x84U)});
        break;  // TUPLE1 to 3
      case 'a': append(pop_last(1)); break;
      case 'e':
      case 0x90: append(pop_to_mark()); break;  // And ADDITEMS.
      case 's': set_entries(pop_last(2)); break;
      case 'u': set_entries(pop_to_mark()); break;
      default: return false;
    }
    return true;
  }

  bool read_reference(unsigned char opcode) {
    switch (opcode) {
      case 'q':
      case 'r': memo_[little_endian(opcode == 'q' ? 1 : 4)] = &top(); break;
      case 0x94: memo_.emplace(memo_.size(), &top()); break;  // MEMOIZE
      case 'h':
      case 'j': recall(little_endian(opcode == 'h' ? 1 : 4)); break;
      case 'c': {
        const std::string_view module = line();
        push_name(module, line());
        break;
      }
      case 0x93: {  // STACK_GLOBAL
        const Values parts = pop_last(2);
        push_name(parts[0]->text, parts[1]->text);
        break;
      }
      case 'R':
      case 0x81: {  // And NEWOBJ.
        const Values call = pop_last(2);
        push({.kind = Kind::kObject, .text = call[0]->text, .items = arguments(*call[1])});
        break;
      }
      case 'b': {
        const PickleValue* state = pop();
        top().state = state;
        break;
      }
      case 'Q': {
        Values id = arguments(*pop());
        // PyTorch's older layout wraps the class of a module with its source text.
        const bool is_class = id.size() > 1 && id[0]->text == "module";
        push(is_class ? PickleValue{.kind = Kind::kName, .text = id[1]->text}
                      : PickleValue{.kind = Kind::kPersistent, .items = std::move(id)});
        break;
      }
      default: return false;
    }
    return true;
  }

  using Values = std::vector<const PickleValue*>;

  [[noreturn]] static void refuse() { throw FileError("the pickle is damaged or cut short"); }

  std::string_view take(std::uint64_t count) {
    if (count > bytes_.size()) refuse();
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  std::uint64_t little_endian(int count) {
    std::uint64_t value = 0;
    for (int shift = 0; const unsigned char byte : take(count))
      value |= std::uint64_t{byte} << 8 * shift++;
    return value;
  }

  static double long_integer(std::string_view bytes) {
    double value = bytes.empty() ? 0 : static_cast<signed char>(bytes.back());
    for (Index i = std::ssize(bytes) - 2; i >= 0; --i)
      value = 256 * value + static_cast<unsigned char>(bytes[i]);
    return value;
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

  // These two bound what one opcode can copy out of the memo.
  static Values arguments(const PickleValue& tuple) {
    constexpr std::size_t kMostArguments = 16;
    return {tuple.items.begin(),
            tuple.items.begin() + std::min(tuple.items.size(), kMostArguments)};
  }
  void push_name(std::string_view module, std::string_view name) {
    push({.kind = Kind::kName,
          .text = pickle_.names_.emplace_back(
              fmt::format("{}.{}", module.substr(0, 100), name.substr(0, 100)))});
  }

  void push(PickleValue value) {
    stack_.push_back(&pickle_.values_.emplace_back(std::move(value)));
  }
  template <class Number>
  void push_number(Number number) {
    push({.kind = Kind::kNumber, .number = static_cast<double>(number)});
  }

  PickleValue& top() {
    if (stack_.empty()) refuse();
    return *stack_.back();
  }
  const PickleValue* pop() { return pop_last(1).front(); }

  Values pop_last(std::size_t count) {
    if (count > stack_.size()) refuse();
    Values values(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return values;
  }

  Values pop_to_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) refuse();
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_last(count);
  }

  void append(const Values& values) {
    top().items.insert(top().items.end(), values.begin(), values.end());
  }

  void set_entries(const Values& values) {
    if (values.size() % 2 != 0) refuse();
    for (std::size_t i = 0; i < values.size(); i += 2)
      top().entries.emplace_back(values[i], values[i + 1]);
  }

  void recall(std::uint64_t number) {
    const auto found = memo_.find(number);
    if (found == memo_.end()) refuse();
    stack_.push_back(found->second);
  }

  Pickle& pickle_;
  std::string_view& bytes_;
  std::vector<PickleValue*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, PickleValue*> memo_;
};

Pickle::Pickle(std::string_view& bytes) { root_ = Machine(*this, bytes).run(); }

}  // namespace molweave::detail
