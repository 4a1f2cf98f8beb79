#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "limn/result.hpp"

namespace limn {

/// One function at one place in its source. What is unknown is empty, or 0.
struct Frame {
  std::string function;      ///< Demangled, as in `geometry::Grid::at(int) const`.
  std::string linkage_name;  ///< As the linker knows it.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t discriminator = 0;
  bool inlined = false;  ///< The function was inlined into that of the next frame.

  /// `add at math.h:25:3 (inlined)`
  std::string to_string() const;
};

/// An offset within a section, for object files and cubins, whose sections all start at 0.
/// With no section, the offset is a plain address.
struct SectionAddress {
  std::string section;
  std::uint64_t offset = 0;
  /// For a cubin within a program: the GPU that it is for, such as `sm_90`.
  std::string gpu_arch = {};  // NOLINT(readability-redundant-member-init): it may be left out.
};

struct SymbolizerOptions {
  /// Where separate debug files are looked for, by build id and by debug link, and dSYM bundles.
  std::vector<std::string> debug_directories = {"/usr/lib/debug"};
  /// The DWARF package, if it is not beside the file as `FILE.dwp`.
  std::string dwp_path;
  /// If false, `Frame::function` is the linkage name.
  bool demangle = true;
  /// Lets a second thread decompress debug sections ahead of the lookups.
  /// Turn it off in a process that will `fork` and use the symbolizer in the child.
  bool use_threads = true;
  /// Hears of damage that is found after the file was opened. Calls come from the threads that call
  /// the symbolizer, one at a time. It must neither throw nor call the symbolizer.
  std::function<void(const std::string& message)> on_warning;
  /// Which part of a universal Mach-O file, such as `arm64`.
  std::string arch = {};  // NOLINT(readability-redundant-member-init): it may be left out.
};

/// Turns the addresses of one ELF, Mach-O or PE file into functions, files and lines.
///
/// Debug info is read on first use and then kept. Any number of threads may call one symbolizer at
/// once. Copies are cheap and share what has been read.
class Symbolizer {
 public:
  /// Opens an executable, a library, an object file, a debug file or a dSYM bundle.
  static Result<Symbolizer> open(const std::string& path, const SymbolizerOptions& options = {});

  /// The frames at an address, innermost first; none if nothing is known about it.
  /// The address is the file's own: subtract the load address from a run-time one.
  std::vector<Frame> resolve(std::uint64_t address) const;
  std::vector<Frame> resolve(const SectionAddress& address) const;

  /// The places that `NAME` or `NAME+OFFSET` can mean: at least one, and several for overloads or
  /// for static functions of one name. The name is a symbol, mangled or not, or a section.
  /// The name of a CUDA kernel means its code for each GPU, the newest first, and not its host
  /// stub.
  Result<std::vector<SectionAddress>> find(const std::string& name) const;

  /// Why an address has no source line, and what would give it one. Empty if it has one.
  std::string explain(std::uint64_t address) const;
  std::string explain(const SectionAddress& address) const;

  /// In hex; empty if the file has none.
  std::string build_id() const;

 private:
  struct State;

  explicit Symbolizer(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace limn
