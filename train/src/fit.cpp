#include "molweave/train/detail/fit.h"

#include <cmath>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/reduce.h"
#include "molweave/core/shaping.h"
#include "molweave/layers/losses.h"
#include "molweave/train/adam.h"

namespace molweave::detail {
namespace {

// Larger than training's batches: more is shared, and no result depends on it.
constexpr Index kValidationBatch = 256;

struct Batch {
  MessagePlan plan;
  Tensor labels;  // [molecules, targets], scaled.
  double label_count = 0;
};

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
      : architecture_(architecture),
        examples_(examples),
        job_(job),
        blocks_(target_blocks(architecture.targets)),
        network_(Scope(parameters_, job.key.derive("weights")), architecture) {
    for (Index first = 0; first < std::ssize(job.validation_rows); first += kValidationBatch) {
      validation_.push_back(
          prepare(part_of(job.validation_rows, first, kValidationBatch), Sharing::kEqual));
    }
  }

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
  Batch prepare(std::span<const Index> rows, Sharing sharing) const {
    const std::vector<Target>& targets = architecture_.targets;
    Batch batch{.plan = plan_messages(examples_.graphs(rows), architecture_.options.depth, sharing),
                .labels = Tensor::uninitialized({std::ssize(rows), std::ssize(targets)})};
    auto out = batch.labels.mutable_values<float>().begin();
    for (const Index row : rows) {
      auto label = examples_.labels.begin() + row * std::ssize(targets);
      for (const Target& target : targets) {
        batch.label_count += std::isnan(*label) ? 0 : 1;
        *out++ = static_cast<float>((*label++ - target.mean) / target.scale);
      }
    }
    return batch;
  }

  // The sum over the batch's labels.
  Tensor total_loss(const Context& context, const Batch& batch) const {
    const Tensor all_outputs = network_(context, batch.plan);
    Tensor total = scalar(0.0F);
    for (const TargetBlock& block : blocks_) {
      const Tensor outputs = slice(all_outputs, 1, block.first_output, block.end_output);
      const Tensor labels = slice(batch.labels, 1, block.first_target, block.end_target);
      total = total + sum(block.type == TaskType::kRegression ? squared_error(outputs, labels)
                          : block.type == TaskType::kClassification
                              ? binary_cross_entropy(outputs, labels)
                              : cross_entropy(outputs, reshape(labels, {labels.size()})));
    }
    return total;
  }

  static void tally(const Tensor& loss, const Batch& batch, Index epoch, LossTally& losses) {
    if (!std::isfinite(loss.item())) {
      fail<Error>("training diverged in epoch {}: the loss is {}; try a lower learning rate",
                  epoch + 1, loss.item());
    }
    losses.total += loss.item();
    losses.labels += batch.label_count;
  }

  // The tape is gone when this returns, so Adam can update the parameters without copying them.
  std::vector<Tensor> gradients(const Batch& batch, Index epoch, LossTally& losses) {
    Tape tape;
    const Context context(parameters_, tape, job_.key.derive("dropout").derive(steps_++));
    const Tensor loss = total_loss(context, batch);
    tally(loss, batch, epoch, losses);
    return tape.gradients(loss / std::max(batch.label_count, 1.0), context.parameters());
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
    // Dropout makes equal edges differ.
    const Sharing sharing = architecture_.options.dropout > 0 ? Sharing::kNone : Sharing::kEqual;

    LossTally losses;
    Batch next = prepare(part_of(order, 0, size), sharing);
    for (Index number = 0; number < batches; ++number) {
      const Batch batch = std::exchange(next, {});
      const double rate = job_.schedule.rate_at(time_at(number));
      parallel_invoke([&] { next = prepare(part_of(order, (number + 1) * size, size), sharing); },
                      [&] { adam_.step(parameters_, gradients(batch, epoch, losses), rate); });
      if (number + 1 < batches) report(time_at(number + 1), losses.mean());
    }
    return losses.mean();
  }

  std::optional<double> validate(Index epoch) const {
    const Context context(parameters_);
    LossTally losses;
    for (const Batch& batch : validation_) tally(total_loss(context, batch), batch, epoch, losses);
    return losses.labels > 0 ? std::optional(losses.mean()) : std::nullopt;
  }

  void report(double epochs_done, double loss) const {
    if (job_.on_step) job_.on_step({epochs_done, loss, validation_loss_});
  }

  const Architecture& architecture_;
  const Examples& examples_;
  const FitJob& job_;
  std::vector<TargetBlock> blocks_;
  Parameters parameters_;
  Network network_;
  Adam adam_;
  std::vector<Batch> validation_;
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
}

Fitted fit(const Architecture& architecture, const Examples& examples, const FitJob& job) {
  check_schedule(job.schedule);
  return Trainer(architecture, examples, job).run();
}

}  // namespace molweave::detail
