// A main() that runs each test once for every instruction set that the machine has.
#include <gmock/gmock.h>

#include <iostream>

#include "molweave/core/runtime.h"

namespace {

class SwitchInstructionSet : public testing::EmptyTestEventListener {
  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override {
    const auto sets = molweave::instruction_sets();
    molweave::use_instruction_set(sets[iteration % sets.size()]);
    std::cout << "Instruction set: " << molweave::instruction_set() << "\n";
  }
};

}  // namespace

int main(int argc, char** argv) {
  GTEST_FLAG_SET(repeat, static_cast<int>(molweave::instruction_sets().size()));
  testing::InitGoogleMock(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new SwitchInstructionSet);
  return RUN_ALL_TESTS();
}
