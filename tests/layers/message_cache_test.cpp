#include "molweave/layers/detail/message_cache.h"

#include <thread>

#include "support/tensors.h"

namespace molweave::detail {
namespace {

constexpr Index kWidth = 16;
constexpr Index kMembers = 2;

// Asks for messages `first` up to `first + count`, and supplies those that are missing. Message n
// of member m holds 2n + m throughout. Returns how many were missing, or -1 if any came back wrong.
Index exchange(MessageCache& cache, Index first, Index count) {
  std::vector<ContentKey> keys;
  for (Index n = first; n < first + count; ++n)
    keys.push_back({RandomKey(1).bits(n), RandomKey(2).bits(n)});
  RecalledMessages messages(cache, keys);
  for (Index member = 0; member < kMembers; ++member) {
    const auto value = [&](Index row) { return static_cast<float>(2 * (first + row) + member); };
    std::vector<float> computed;
    for (const Id row : messages.missing()) computed.insert(computed.end(), kWidth, value(row));
    const Tensor all = messages.complete(
        member, tensor<float>(computed, {std::ssize(messages.missing()), kWidth}));
    for (Index i = 0; i < all.size(); ++i) {
      if (all.values<float>()[i] != value(i / kWidth)) return -1;
    }
  }
  return std::ssize(messages.missing());
}

TEST(MessageCache, RecallsWhatItWasGiven) {
  MessageCache cache(kMembers, kWidth, 1 << 20);
  EXPECT_EQ(exchange(cache, 0, 100), 100);
  EXPECT_EQ(exchange(cache, 50, 100), 50);
  EXPECT_EQ(cache.size(), 150);
}

TEST(MessageCache, StaysUnderItsCap) {
  constexpr Index kCap = 64 << 10;
  MessageCache cache(kMembers, kWidth, kCap);
  EXPECT_EQ(exchange(cache, 0, 5000), 5000);
  EXPECT_EQ(cache.size(), cache.capacity());
  EXPECT_LE(cache.size() * kMembers * kWidth * 4, kCap);

  MessageCache too_small(kMembers, kWidth, 1);
  EXPECT_EQ(exchange(too_small, 0, 10), 10);
  EXPECT_EQ(exchange(too_small, 0, 10), 10);
}

TEST(MessageCache, WhenFullKeepsCommonMessagesAndLearnsNewOnes) {
  MessageCache cache(kMembers, kWidth, 256 << 10);
  ASSERT_EQ(exchange(cache, 1'000'000, 3 * cache.capacity()), 3 * cache.capacity());
  Index missing = 0;
  for (Index round = 1; round <= 40; ++round) {
    missing = exchange(cache, 0, 200);
    ASSERT_EQ(exchange(cache, 1000 * round, 200), 200);
  }
  EXPECT_THAT(missing, testing::AllOf(testing::Ge(0), testing::Le(20)));
}

TEST(MessageCache, NeverReturnsAWrongRowToManyThreads) {
  MessageCache cache(kMembers, kWidth, 16 << 10);
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  threads.reserve(6);
  for (int seed = 0; seed < 6; ++seed) {
    threads.emplace_back([&, seed] {
      for (const Id first : random_ids(300, 400, seed))
        wrong += exchange(cache, first, 40) < 0 ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace molweave::detail
