#include "molweave/train/detail/fit.h"

#include <cmath>
#include <sstream>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/train/optimizers.h"
#include "objective.h"

namespace molweave::detail {
namespace {

std::unique_ptr<Optimizer> make_optimizer(const Schedule& schedule) {
  const StepOptions step{.clip_norm = schedule.clip_norm, .weight_decay = schedule.weight_decay};
  switch (schedule.optimizer) {
    case OptimizerKind::kAdam: return std::make_unique<Adam>(AdamOptions{}, step);
    // The usual start of 0.1 would drown the gradients of a mean loss.
    case OptimizerKind::kAdagrad: return std::make_unique<Adagrad>(AdagradOptions{1e-10}, step);
    case OptimizerKind::kShampoo: break;
  }
  return std::make_unique<Shampoo>(ShampooOptions{.epsilon = 1e-20,
                                                  .relative_epsilon = 1e-6,
                                                  .max_matrix_size = 512,
                                                  .momentum_decay = 0.9,
                                                  .statistics_decay = 0.99,
                                                  .statistics_interval = 2,
                                                  .root_interval = 40,
                                                  .graft_adam = true},
                                   step);
}

// A mean loss, built up batch by batch.
struct LossTally {
  double total = 0;
  double labels = 0;

  double mean() const { return total / std::max(labels, 1.0); }
};

std::span<const Index> part_of(std::span<const Index> rows, Index first, Index most) {
  first = std::min(first, std::ssize(rows));
  return rows.subspan(first, std::min(most, std::ssize(rows) - first));
}

// Returns how many of `parameters` were found.
Index copy_by_name(const Parameters& from, Parameters& parameters) {
  Index copied = 0;
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    const std::optional<ParameterId> source = from.find(parameters.names()[id]);
    if (!source || from.values()[*source].shape() != parameters[id].shape()) continue;
    parameters[id] = from.values()[*source];
    ++copied;
  }
  return copied;
}

class Trainer {
 public:
  Trainer(const Architecture& architecture, const Examples& examples, const FitJob& job)
      : job_(job),
        network_(Scope(parameters_, job.key.derive("weights")), architecture),
        objective_(architecture, network_, examples, job.schedule.loss),
        optimizer_(make_optimizer(job.schedule)),
        validation_(objective_.prepare(job.validation_rows, Purpose::kPrediction)),
        batches_((std::ssize(job.train_rows) + job.schedule.batch_size - 1) /
                 job.schedule.batch_size) {
    if (job.start != nullptr) copy_by_name(*job.start, parameters_);
    if (job.resume != nullptr) restore(*job.resume);
  }

  Fitted run() {
    for (Index epoch = steps_ / batches_; epoch < job_.stop_after.value_or(job_.schedule.epochs);
         ++epoch) {
      train_epoch(epoch);
      validation_loss_ = validate(epoch);
      if (!lowest_ || validation_loss_ < lowest_) {
        lowest_ = validation_loss_;
        best_ = {parameters_, epoch + 1};
      }
      report();
    }
    return best_;
  }

 private:
  // Random numbers are functions of the step, so they have no state to keep.
  TensorFile state() const {
    TensorFile file;
    add_parameters(file, "now.", parameters_);
    add_parameters(file, "best.", best_.parameters);
    for (ParameterId id = 0; id < parameters_.size(); ++id) {
      const std::vector<Tensor> slots = optimizer_->state(id);
      file.metadata["slots." + parameters_.names()[id]] = std::to_string(slots.size());
      for (std::size_t slot = 0; slot < slots.size(); ++slot) {
        if (slots[slot].size() > 0) file.tensors[slot_name(id, slot)] = slots[slot];
      }
    }
    file.metadata["progress"] =
        fmt::format("{} {} {} {} {} {}", steps_, best_.epoch, losses_.total, losses_.labels,
                    lowest_.value_or(-1), validation_loss_.value_or(-1));
    return file;
  }

  std::string slot_name(ParameterId id, std::size_t slot) const {
    return fmt::format("optimizer.{}.{}", parameters_.names()[id], slot);
  }

  void restore(const TensorFile& file) {
    const auto read = [&](const std::string& key, auto&... values) {
      std::istringstream text(file.metadata.contains(key) ? file.metadata.at(key) : "");
      text.imbue(std::locale::classic());
      if (!(text >> ... >> values)) fail<FileError>("the saved state has no {}", key);
    };
    double lowest = 0;
    double latest = 0;
    read("progress", steps_, best_.epoch, losses_.total, losses_.labels, lowest, latest);
    if (lowest >= 0) lowest_ = lowest;
    if (latest >= 0) validation_loss_ = latest;
    best_.parameters = parameters_;
    if (steps_ < 1 ||
        copy_by_name(parameters_under(file, "now."), parameters_) != parameters_.size() ||
        (steps_ >= batches_ &&
         copy_by_name(parameters_under(file, "best."), best_.parameters) != parameters_.size())) {
      throw FileError("the saved state is of another network");
    }
    std::vector<std::vector<Tensor>> states(parameters_.size());
    for (ParameterId id = 0; id < parameters_.size(); ++id) {
      std::uint16_t slots = 0;
      read("slots." + parameters_.names()[id], slots);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const auto found = file.tensors.find(slot_name(id, slot));
        states[id].push_back(found == file.tensors.end() ? Tensor() : found->second);
      }
    }
    optimizer_->restore(parameters_, std::move(states), steps_);
  }

  static void tally(double loss, const Batch& batch, Index epoch, LossTally& losses) {
    if (!std::isfinite(loss)) {
      fail<Error>("training diverged in epoch {}: the loss is {}; try a lower learning rate",
                  epoch + 1, loss);
    }
    losses.total += loss;
    losses.labels += batch.label_count;
  }

  void train_step(const Batch& batch, Index epoch, double rate) {
    const Objective::Step step =
        objective_.differentiate(parameters_, batch, job_.key.derive("dropout").derive(steps_++));
    tally(step.total_loss, batch, epoch, losses_);
    optimizer_->step(parameters_, step.gradients, rate);
  }

  void train_epoch(Index epoch) {
    std::vector<Index> order =
        random_permutation(job_.key.derive("order").derive(epoch), std::ssize(job_.train_rows));
    for (Index& row : order) row = job_.train_rows[row];
    const Index size = job_.schedule.batch_size;
    const auto prepare = [&](Index batch) {
      return objective_.prepare(part_of(order, batch * size, size), Purpose::kTraining);
    };

    if (steps_ % batches_ == 0) losses_ = {};
    Batch next = prepare(steps_ % batches_);
    for (Index number = steps_ % batches_; number < batches_; ++number) {
      const Batch batch = std::exchange(next, {});
      const double rate = job_.schedule.rate_at(epochs_done());
      parallel_invoke([&] { next = prepare(number + 1); }, [&] { train_step(batch, epoch, rate); });
      if (number + 1 < batches_) report();
    }
  }

  double epochs_done() const {
    const Index epochs = steps_ / batches_;
    return static_cast<double>(epochs) +
           static_cast<double>(steps_ % batches_) / static_cast<double>(batches_);
  }

  std::optional<double> validate(Index epoch) const {
    LossTally losses;
    tally(objective_.total_loss(parameters_, validation_), validation_, epoch, losses);
    return losses.labels > 0 ? std::optional(losses.mean()) : std::nullopt;
  }

  void report() const {
    if (job_.on_state) job_.on_state([this] { return state(); });
    if (job_.on_step) job_.on_step({epochs_done(), losses_.mean(), validation_loss_});
  }

  const FitJob& job_;
  Parameters parameters_;
  Network network_;
  Objective objective_;
  std::unique_ptr<Optimizer> optimizer_;
  Batch validation_;
  Index batches_;

  LossTally losses_;  // Of this epoch.
  std::optional<double> validation_loss_;
  std::optional<double> lowest_;
  Fitted best_;
  Index steps_ = 0;
};

}  // namespace

void check_schedule(const Schedule& schedule) {
  constexpr Index kMost = 1'000'000'000;
  for (const auto& [name, count] :
       {std::pair("number of epochs", schedule.epochs), {"batch size", schedule.batch_size}}) {
    if (count < 1 || count > kMost) {
      fail<InvalidArgument>("the {} is {}; expected 1 to {}", name, count, kMost);
    }
  }
  for (const double rate : {schedule.initial_rate, schedule.peak_rate, schedule.final_rate}) {
    if (!std::isfinite(rate) || rate <= 0) {
      fail<InvalidArgument>("a learning rate is {}; expected a positive number", rate);
    }
  }
  if (!(schedule.warmup_epochs >= 0)) {
    fail<InvalidArgument>("the warm-up is {} epochs; expected 0 or more", schedule.warmup_epochs);
  }
  make_optimizer(schedule);  // It checks the rest.
}

Fitted fit(const Architecture& architecture, const Examples& examples, const FitJob& job) {
  check_schedule(job.schedule);
  return Trainer(architecture, examples, job).run();
}

}  // namespace molweave::detail
