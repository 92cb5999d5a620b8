#include "journal.h"

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/files.h"

namespace molweave::detail {
namespace {

constexpr const char* kStateVersion = "1";

std::string finished_name(std::size_t network) { return fmt::format("finished.{}", network); }

}  // namespace

Journal::Journal(const TrainOptions& options, Identity identity)
    : options_(options), identity_(std::move(identity)) {
  const std::string name = options.state_path.string();
  const auto say = [&](const std::string& message) {
    if (options.input.on_message) options.input.on_message(message);
  };
  std::error_code error;
  if (!exists(options.state_path, error)) {
    if (options.resume) say("there is no " + name + ", so training starts afresh");
  } else if (options.resume) {
    read();
    say("resuming from " + name);
  } else {
    rename(options.state_path, name + ".old", error);
    if (error) fail<FileError>("{}: cannot set it aside: {}", name, error.message());
    say(
        fmt::format("starting afresh; {0} of an unfinished run is now {0}.old, and --resume would "
                    "have carried on from it",
                    name));
  }
}

void Journal::read() {
  const std::string bytes = read_file(options_.state_path);
  try {
    TensorFile file = decode_tensor_file(bytes);
    if (file.metadata["state_version"] != kStateVersion)
      throw FileError("not a state that this version of molweave reads");
    for (const auto& [key, value] : identity_) {
      const auto stored =
          file.metadata.find("run." + key);  // An earlier version may have had fewer.
      if (stored != file.metadata.end() && stored->second != value)
        fail<FileError>("that run differed in its {}", key);
    }
    while (file.metadata.contains(finished_name(finished_.size()))) {
      const std::string name = finished_name(finished_.size());
      const std::optional<double> epoch = parse_number(file.metadata[name]);
      if (!epoch || *epoch < 1 || *epoch > 1e9) fail<FileError>("{} has no epoch", name);
      finished_.push_back({parameters_under(file, name + "."), static_cast<Index>(*epoch)});
    }
    unfinished_ = std::move(file);
  } catch (const FileError& error) {
    fail<FileError>("{}: cannot resume: {}; without --resume, training starts afresh",
                    options_.state_path.string(), error.what());
  }
}

void Journal::save(TensorFile state) {
  state.metadata["state_version"] = kStateVersion;
  for (const auto& [key, value] : identity_) state.metadata["run." + key] = value;
  for (std::size_t network = 0; network < finished_.size(); ++network) {
    state.metadata[finished_name(network)] = std::to_string(finished_[network].epoch);
    add_parameters(state, finished_name(network) + ".", finished_[network].parameters);
  }
  OutputFile file(options_.state_path);
  file.write(encode_tensor_file(state));
  file.commit();
  last_save_ = Clock::now();
}

Fitted Journal::fit(Index network, const Architecture& architecture, const Examples& examples,
                    FitJob job) {
  if (network < std::ssize(finished_)) return finished_[network];
  if (unfinished_) job.resume = &*unfinished_;
  std::function<TensorFile()> take_state;
  if (!options_.state_path.empty()) {
    job.on_state = [&](const std::function<TensorFile()>& take) {
      take_state = take;
      if (std::chrono::duration<double>(Clock::now() - last_save_).count() >= options_.save_seconds)
        save(take());
    };
    job.on_step = [&, tell = job.on_step](const FitProgress& progress) {
      try {
        tell(progress);
      } catch (...) {
        save(take_state());
        throw;
      }
    };
  }
  finished_.push_back(detail::fit(architecture, examples, job));
  unfinished_.reset();
  return finished_.back();
}

}  // namespace molweave::detail
