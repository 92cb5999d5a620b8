#include <array>
#include <map>

#include "checks.h"
#include "indices.h"
#include "molweave/core/sets.h"

namespace molweave {
namespace {

constexpr std::string_view kSpanCounts = "span_counts";

using Span = std::array<Index, 3>;

// One set, of the spans' numbers. Equal spans get one number, on either side.
Tensor as_set(std::string_view side, const Spans& spans, std::map<Span, Index>& numbers) {
  std::vector<Tensor> fields;
  for (const Tensor& field : {spans.begin, spans.end, spans.label}) {
    detail::check_integers(kSpanCounts, side, field);
    detail::check_shape(kSpanCounts, fmt::format("a field of {}", side), field,
                        {spans.begin.size()});
    fields.push_back(cast(field, DType::kI64));
  }
  std::vector<Index> members;
  std::vector<bool> seen(numbers.size() + spans.begin.size());
  for (Index i = 0; i < spans.begin.size(); ++i) {
    const Span span = {fields[0].values<Index>()[i], fields[1].values<Index>()[i],
                       fields[2].values<Index>()[i]};
    members.push_back(numbers.try_emplace(span, std::ssize(numbers)).first->second);
    if (seen[members.back()]) {
      detail::fail<InvalidArgument>("{}: {} span {}, from {} to {} with label {}, is repeated",
                                    kSpanCounts, side, i, span[0], span[1], span[2]);
    }
    seen[members.back()] = true;
  }
  return tensor<Index>(members, {1, std::ssize(members)});
}

double share(Index part, Index rest) {
  return part == 0 ? 0 : static_cast<double>(part) / static_cast<double>(part + rest);
}

}  // namespace

double SpanCounts::precision() const { return share(true_positives, false_positives); }
double SpanCounts::recall() const { return share(true_positives, false_negatives); }
double SpanCounts::f1() const {
  return share(2 * true_positives, false_positives + false_negatives);
}

SpanCounts span_counts(const Spans& predicted, const Spans& gold) {
  std::map<Span, Index> numbers;
  const Sets found = as_set("predicted", predicted, numbers);
  const Sets wanted = as_set("gold", gold, numbers);
  return {.true_positives = set_intersection(found, wanted).entry_count(),
          .false_positives = set_difference(found, wanted).entry_count(),
          .false_negatives = set_difference(wanted, found).entry_count()};
}

}  // namespace molweave
