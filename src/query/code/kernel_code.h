#pragma once

#include <filesystem>

#include "query/code/code_index.h"
#include "query/on_demand.h"
#include "query/summary/frame_matcher.h"
#include "query/summary/summary.h"

namespace limn::query {

// A file's text, as far as it is known.
struct SourceText {
  std::span<const debuginfo::SourceLine> lines;
  std::optional<Error> doubt;  // Why it is missing, or may be wrong.
};

// One kernel, with the files that go with it. Any thread may use it, and its calls throw `Error`.
class KernelCode {
 public:
  struct Setting {
    std::string name;
    std::string origin;                                     // The file that its debug info is from.
    std::string elf;                                        // Empty if there is none.
    std::function<const symbolize::Module*()> open_module;  // Gives the ELF file's module.
    Address load_offset = 0;
    bool takes_remaps = false;  // Its user can say where its sources have moved.
  };

  KernelCode(debuginfo::Kernel kernel, Setting setting);

  const debuginfo::Kernel& kernel() const { return kernel_; }
  const Setting& setting() const { return setting_; }
  CodeIndex& index() { return index_.get(); }
  Summary& summary() { return summary_.get(); }
  Summary* find_summary() { return summary_.find(); }
  const FrameMatcher& matcher() { return matcher_.get(); }
  std::span<const debuginfo::IrPass> ir_passes() const;

  // `path` is one that the debug info names.
  const SourceText& source(std::string_view path);
  SourceText ir_text(const debuginfo::IrPass& pass);

  bool has_read(const std::filesystem::path& path);

 private:
  SourceText read_source(std::string_view path);
  std::unique_ptr<CodeIndex> make_index() const;
  std::unique_ptr<Summary> read_summary() const;
  std::unique_ptr<FrameMatcher> make_matcher();

  debuginfo::Kernel kernel_;
  Setting setting_;
  std::mutex files_mutex_;  // It guards the next two.
  debuginfo::SourceFiles disk_{setting_.origin};
  std::map<std::string_view, SourceText> sources_;
  OnDemand<CodeIndex> index_{[this] { return make_index(); }};
  OnDemand<Summary> summary_{[this] { return read_summary(); }};
  OnDemand<FrameMatcher> matcher_{[this] { return make_matcher(); }};
};

}  // namespace limn::query
