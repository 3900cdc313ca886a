#pragma once

namespace d4r::test {

/// Fails the running test, when it goes, for each message that the validation layer gave. Under Wine the layer prints
/// instead, which fails the whole program.
class ValidationCheck {
public:
    ValidationCheck() = default;
    ~ValidationCheck();
    ValidationCheck(const ValidationCheck&) = delete;
    ValidationCheck& operator=(const ValidationCheck&) = delete;

    /// Once no test is left to fail, a message ends the program.
    static inline bool tests_are_over = false;
};

}  // namespace d4r::test
