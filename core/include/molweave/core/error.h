// The exceptions that the library throws. Each message names the place and the cause.
#pragma once

#include <stdexcept>

namespace molweave {

/// The base of every exception that the library throws, std::bad_alloc aside.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument's value or type is not one that the function accepts.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// Ranks or extents do not fit each other.
class ShapeError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// An index points outside what it indexes.
class RangeError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// Indices are not in the order that the function needs.
class OrderError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// An input or a result would pass a documented size limit. Thrown before anything is allocated.
class LimitError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A file cannot be read or written, or does not hold what it should.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace molweave
