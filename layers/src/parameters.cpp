#include "molweave/layers/parameters.h"

#include "molweave/core/detail/fail.h"

namespace molweave {

using detail::fail;

namespace {

ParameterId checked(ParameterId id, const std::vector<Tensor>& values) {
  if (id < 0 || id >= std::ssize(values)) {
    fail<RangeError>("no parameter {} among {}: was the layer made for other Parameters?", id,
                     values.size());
  }
  return id;
}

}  // namespace

ParameterId Parameters::add(std::string name, Tensor value, ParameterRole role) {
  if (find(name)) {
    fail<InvalidArgument>("parameter \"{}\" exists; give each layer a scope of its own", name);
  }
  names_.push_back(std::move(name));
  roles_.push_back(role);
  values_.push_back(std::move(value));
  return size() - 1;
}

std::optional<ParameterId> Parameters::find(std::string_view name) const {
  const auto found = std::find(names_.begin(), names_.end(), name);
  if (found == names_.end()) return std::nullopt;
  return found - names_.begin();
}

Tensor& Parameters::operator[](ParameterId id) { return values_[checked(id, values_)]; }

Scope::Scope(Parameters& parameters, RandomKey key)
    : known_(&parameters), growing_(&parameters), key_(key) {}

Scope Scope::existing(const Parameters& parameters) {
  Scope scope;
  scope.known_ = &parameters;
  return scope;
}

Scope Scope::operator/(std::string_view name) const {
  Scope child = *this;
  child.path_.append(path_.empty() ? "" : ".").append(name);
  return child;
}

ParameterId Scope::parameter(std::string_view name, const Shape& shape,
                             const Initializer& initializer, ParameterRole role) const {
  const std::string path = (*this / name).path_;
  const std::optional<ParameterId> id =
      growing_ != nullptr ? growing_->add(path, initializer(key_.derive(path), shape), role)
                          : known_->find(path);
  if (!id) fail<InvalidArgument>("parameter \"{}\" is missing", path);
  if (const Shape& found = known_->values()[*id].shape(); found != shape) {
    fail<ShapeError>("parameter \"{}\" has shape {}; expected {}", path, to_string(found),
                     to_string(shape));
  }
  return *id;
}

Context::Context(const Parameters& parameters) : values_(parameters.values()) {}

Context::Context(const Parameters& parameters, Tape& tape, RandomKey key)
    : values_(parameters.values()), training_(true), key_(key) {
  for (Tensor& value : values_) value = tape.watch(value);
}

const Tensor& Context::operator[](ParameterId id) const { return values_[checked(id, values_)]; }

void Context::set_statistic(ParameterId id, const Tensor& value) const {
  if (!training_) fail<InvalidArgument>("Context: statistics change only in training");
  statistics_.emplace_back(checked(id, values_), stop_gradient(value));
}

void Context::store_statistics(Parameters& parameters) const {
  for (const auto& [id, value] : statistics_) parameters[id] = value;
}

}  // namespace molweave
