#pragma once

#include <string_view>

namespace limn {

// Where streamed text goes.
class Sink {
 public:
  virtual void write(std::string_view text) = 0;

  // These let the templates that add to a string add to a sink too.
  void operator+=(std::string_view text) { write(text); }
  void operator+=(char character) { write({&character, 1}); }

 protected:
  ~Sink() = default;
};

}  // namespace limn
