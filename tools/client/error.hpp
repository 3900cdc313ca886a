#pragma once

#include <stdexcept>

namespace d4r::client {

/// what() is one line that names the cause, fit to show to the user as it is.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// This machine has no GPU that offers what was asked for.
class Unavailable : public Error {
public:
    using Error::Error;
};

}  // namespace d4r::client
