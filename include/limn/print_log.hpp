#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "limn/element.hpp"
#include "limn/result.hpp"

namespace limn {

namespace print {
struct Access;
struct Decoded;
struct Site;
}  // namespace print

/// What a kernel gave to `LIMN_PRINT`, or for one field of a `LIMN_PRINTF`.
struct PrintArgument {
  enum class Form : std::uint8_t { scalar, vector, string, null_string };

  Form form = Form::scalar;
  ElementType type = ElementType::u64;

  /// Where it is among its record's values: a vector has its components there, and a string its
  /// address.
  std::size_t first = 0;
  std::size_t size = 1;

  /// A string's bytes, as the kernel had them, and whether there were more.
  std::string_view text = {};  // NOLINT(readability-redundant-member-init): it may be left out.
  bool is_cut = false;

  bool is_string() const { return form == Form::string || form == Form::null_string; }
};

/// One print. It is a view into its `PrintLog`, and lasts as long as a copy of that does.
class PrintRecord {
 public:
  enum class Kind : std::uint8_t { value, format, tensor, non_finite, failed_assert };

  Kind kind() const;
  bool is_hex() const;
  std::uint32_t core() const { return core_; }
  std::uint32_t lane() const;
  std::string_view file() const;
  std::uint32_t line() const;

  /// As the kernel has it: the prefix, the format, or an assert's message.
  std::string_view prefix() const;
  /// An assert's.
  std::string_view condition() const;

  /// Its values; a tensor's are in row-major order.
  std::size_t size() const;
  Element operator[](std::size_t index) const;

  /// Those of a value or a format; other kinds have none.
  std::vector<PrintArgument> arguments() const;

  /// A tensor's, or a single vector's; otherwise empty. With a negative length there are no values.
  std::vector<std::int32_t> shape() const;

  /// Where `LIMN_CHECK_FINITE` found its value, or which element failed an assert.
  std::optional<std::uint64_t> index() const;

 private:
  friend struct print::Access;

  const std::uint32_t* words_ = nullptr;
  const print::Site* site_ = nullptr;
  std::uint32_t core_ = 0;
  std::uint32_t word_count_ = 0;
};

/// What a log lacks. All are 0 if it is whole.
struct PrintLosses {
  std::uint64_t dropped_records = 0;
  std::uint64_t dropped_non_finite = 0;  ///< Those of them that `LIMN_CHECK_FINITE` made.
  std::uint64_t dropped_asserts = 0;
  std::uint64_t bytes_needed = 0;    ///< For each core, so that its buffer would have held all.
  std::uint64_t buffers_needed = 0;  ///< So that no core would have gone without one.
  std::uint64_t damaged_places = 0;  ///< Each is one or more torn or corrupt records.
};

struct PrintFormat {
  bool json = false;  ///< JSON Lines, with all of every tensor.
  bool fold = false;  ///< Cores, and lanes, that printed the same are shown once.
  bool full = false;  ///< Tensors of over 1,000 elements are not elided.
  bool color = false;
};

/// Decoded print buffers. Copies are cheap.
class PrintLog {
 public:
  /// Reads what `PrintBuffers::save` wrote, or a raw dump of memory that has buffers in it.
  static Result<PrintLog> load(const std::string& path);
  static Result<PrintLog> decode(const void* bytes, std::size_t size);

  /// By core, and each core's in the order in which they were written.
  const std::vector<PrintRecord>& records() const;

  const PrintLosses& losses() const;

  /// The losses in words, with their cures; and why the kernel did not finish, if it did not.
  const std::vector<std::string>& warnings() const;

  /// The records, then the warnings.
  void write(std::ostream& out, const PrintFormat& format = {}) const;

 private:
  friend struct print::Access;

  explicit PrintLog(std::shared_ptr<const print::Decoded> decoded);

  std::shared_ptr<const print::Decoded> decoded_;
};

}  // namespace limn
