#include "molweave/train/detail/fit.h"

#include <cmath>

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

class Trainer {
 public:
  Trainer(const Architecture& architecture, const Examples& examples, const FitJob& job)
      : job_(job),
        network_(Scope(parameters_, job.key.derive("weights")), architecture),
        objective_(architecture, network_, examples, job.schedule.loss),
        optimizer_(make_optimizer(job.schedule)),
        validation_(objective_.prepare(job.validation_rows, Purpose::kPrediction)) {}

  Fitted run() {
    Fitted best;
    std::optional<double> lowest;
    for (Index epoch = 0; epoch < job_.stop_after.value_or(job_.schedule.epochs); ++epoch) {
      const double loss = train_epoch(epoch);
      validation_loss_ = validate(epoch);
      if (!lowest || validation_loss_ < lowest) {
        lowest = validation_loss_;
        best = {parameters_, epoch + 1};
      }
      report(static_cast<double>(epoch + 1), loss);
    }
    return best;
  }

 private:
  static void tally(double loss, const Batch& batch, Index epoch, LossTally& losses) {
    if (!std::isfinite(loss)) {
      fail<Error>("training diverged in epoch {}: the loss is {}; try a lower learning rate",
                  epoch + 1, loss);
    }
    losses.total += loss;
    losses.labels += batch.label_count;
  }

  void train_step(const Batch& batch, Index epoch, double rate, LossTally& losses) {
    const Objective::Step step =
        objective_.differentiate(parameters_, batch, job_.key.derive("dropout").derive(steps_++));
    tally(step.total_loss, batch, epoch, losses);
    optimizer_->step(parameters_, step.gradients, rate);
  }

  double train_epoch(Index epoch) {
    std::vector<Index> order =
        random_permutation(job_.key.derive("order").derive(epoch), std::ssize(job_.train_rows));
    for (Index& row : order) row = job_.train_rows[row];
    const Index size = job_.schedule.batch_size;
    const Index batches = (std::ssize(order) + size - 1) / size;
    const auto time_at = [&](Index batch) {
      return static_cast<double>(epoch) + static_cast<double>(batch) / static_cast<double>(batches);
    };
    const auto prepare = [&](Index batch) {
      return objective_.prepare(part_of(order, batch * size, size), Purpose::kTraining);
    };

    LossTally losses;
    Batch next = prepare(0);
    for (Index number = 0; number < batches; ++number) {
      const Batch batch = std::exchange(next, {});
      const double rate = job_.schedule.rate_at(time_at(number));
      parallel_invoke([&] { next = prepare(number + 1); },
                      [&] { train_step(batch, epoch, rate, losses); });
      if (number + 1 < batches) report(time_at(number + 1), losses.mean());
    }
    return losses.mean();
  }

  std::optional<double> validate(Index epoch) const {
    LossTally losses;
    tally(objective_.total_loss(parameters_, validation_), validation_, epoch, losses);
    return losses.labels > 0 ? std::optional(losses.mean()) : std::nullopt;
  }

  void report(double epochs_done, double loss) const {
    if (job_.on_step) job_.on_step({epochs_done, loss, validation_loss_});
  }

  const FitJob& job_;
  Parameters parameters_;
  Network network_;
  Objective objective_;
  std::unique_ptr<Optimizer> optimizer_;
  Batch validation_;
  std::optional<double> validation_loss_;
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
