#include "checks.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/tape.h"
#include "row_ops.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::BinaryOp;
using detail::Reduction;

// The composed form's steps, run on a few segments at a time so that its temporaries stay in cache.
class SoftmaxPasses {
 public:
  SoftmaxPasses(const Tensor& data, const Segments& segments, std::byte* out)
      : data_(data),
        segments_(segments),
        out_(out),
        kernels_(detail::kernels_for(data.dtype())),
        width_(detail::row_size(data)) {}

  void run(Index first_segment, Index end_segment) {
    const std::span<const Id> offsets = segments_.offsets();
    const Id first_row = offsets[first_segment];
    offsets_.assign(offsets.begin() + first_segment, offsets.begin() + end_segment + 1);
    for (Id& offset : offsets_) offset -= first_row;
    const std::span<const Id> ids = segments_.ids().subspan(first_row, offsets_.back());
    ids_.assign(ids.begin(), ids.end());
    for (Id& id : ids_) id -= static_cast<Id>(first_segment);
    make_room(by_segment_, end_segment - first_segment);
    make_room(by_row_, std::ssize(ids));

    const Index start = first_row * width_ * detail::element_bytes(data_.dtype());
    const std::byte* x = detail::bytes_of(data_) + start;
    std::byte* y = out_ + start;
    apply_to_rows(x, Reduction::kMax, BinaryOp::kSubtract, y);
    kernels_.unary(detail::UnaryOp::kExp, y, y, 0, std::ssize(ids) * width_);
    apply_to_rows(y, Reduction::kSum, BinaryOp::kDivide, y);
  }

 private:
  void make_room(Tensor& buffer, Index rows) const {
    if (buffer.size() < rows * width_)
      buffer = Tensor::uninitialized({2 * rows, width_}, data_.dtype());
  }

  // out = op(x, the reduction of x over each row's segment).
  void apply_to_rows(const std::byte* x, Reduction reduction, BinaryOp op, std::byte* out) {
    const detail::RowSource source{x, nullptr, offsets_.data()};
    kernels_.reduce_rows(
        {reduction, {&source, 1}, width_, Activation::kNone, detail::mutable_bytes_of(by_segment_)},
        0, std::ssize(offsets_) - 1);
    kernels_.gather_rows(
        {detail::bytes_of(by_segment_), ids_, width_, detail::mutable_bytes_of(by_row_)}, 0,
        std::ssize(ids_));
    kernels_.binary(op, {x, false}, {detail::bytes_of(by_row_), false}, out, 0,
                    std::ssize(ids_) * width_);
  }

  const Tensor& data_;
  const Segments& segments_;
  std::byte* out_;
  const detail::Kernels& kernels_;
  Index width_;
  std::vector<Id> offsets_;
  std::vector<Id> ids_;
  Tensor by_segment_;
  Tensor by_row_;
};

Tensor sorted_softmax(const Tensor& data, const Segments& segments) {
  constexpr Index kElementsAtOnce = 4096;
  Tensor result = Tensor::uninitialized(data.shape(), data.dtype());
  if (result.size() == 0) return result;
  std::byte* out = detail::mutable_bytes_of(result);
  const Index step = 1 + kElementsAtOnce * segments.count() / (data.size() + segments.count());
  detail::parallel_for(segments.count(), 4 * step, [&](Index begin, Index end) {
    SoftmaxPasses passes(data, segments, out);
    for (Index first = begin; first < end; first += step)
      passes.run(first, std::min(first + step, end));
  });
  return record(std::move(result), {data},
                [segments](const Tensor& grad, const Tensor& y, InputGrads& inputs) {
                  inputs.add(0, y * (grad - gather(segment_sum(grad * y, segments), segments)));
                });
}

}  // namespace

Tensor segment_softmax(const Tensor& data, const Segments& segments) {
  detail::check_float("segment_softmax", data);
  detail::check_rows("segment_softmax", "data", data, segments.size());
  if (segments.is_sorted()) return sorted_softmax(data, segments);
  const std::span<const Id> order = segments.order();
  std::vector<Id> sorted_ids(order.size());
  std::vector<Id> places(order.size());
  for (Id place = 0; place < std::ssize(order); ++place) {
    sorted_ids[place] = segments.ids()[order[place]];
    places[order[place]] = place;
  }
  const Tensor in_order =
      gather(data, Segments::unsorted({order.begin(), order.end()}, segments.size()));
  return gather(sorted_softmax(in_order, Segments::sorted(std::move(sorted_ids), segments.count())),
                Segments::unsorted(std::move(places), segments.size()));
}

}  // namespace molweave
