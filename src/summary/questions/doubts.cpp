#include "summary/questions/doubts.h"

#include <algorithm>

#include "summary/link/library_names.h"

namespace limn::summary {
namespace {

// The linker defines such names as `_end` and `__start_SECTION`.
bool is_from_missing_object(const ProgramVariable& variable) {
  return variable.file == none && !variable.has(Attribute::system) &&
         !variable.has(Attribute::from_library) && !variable.name.starts_with('_');
}

// A compiler calls these where the source does not, and the system's libraries call a program's own
// in the place of theirs. C reserves the names that start with `_` for such uses.
bool is_runtime_hook(const ProgramFunction& function) {
  const std::string_view name = function.name;
  if (function.has(Attribute::builtin) || name.contains("operator delete") ||
      name.starts_with("operator new")) {
    return true;
  }
  return function.has(Attribute::external) && name == function.linkage_name &&
         (name.starts_with('_') ||
          is_one_of(name, {"malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc",
                           "posix_memalign"}));
}

// The summary lacks the calls that only an exception makes, and those by which gfortran finalizes
// the components of a polymorphic object.
bool is_unreached_destructor(const ProgramFunction& function) {
  const bool is_destructor = function.name.contains("::~") || function.name.ends_with("%final");
  return is_destructor && !function.has(Attribute::called) && !function.has(Attribute::global_init);
}

template <typename Merged>
bool is_known_to_outdated_file(const Merged& entity, const MissingCode& missing) {
  return entity.has(Attribute::external) || entity.has(Attribute::is_virtual)
             ? !missing.outdated_files.empty()
             : missing.outdated_files.contains(entity.file);
}

Doubt doubt_by_linkage(const Entity& entity, const MissingCode& missing) {
  if (entity.has(Attribute::exported)) {
    return Doubt::exported;
  }
  const bool has_other_code = !missing.linked_in.empty() || missing.has_unread_files;
  return entity.has(Attribute::external) && has_other_code ? Doubt::missing_code : Doubt::no;
}

Doubt own_doubt_of(const ProgramFunction& function, const MissingCode& missing) {
  if (function.has(Attribute::main)) {
    return Doubt::no;
  }
  if (is_known_to_outdated_file(function, missing)) {
    return Doubt::outdated;
  }
  if (function.has(Attribute::address_taken)) {
    return Doubt::address_taken;
  }
  if (function.has(Attribute::system) && function.has(Attribute::is_virtual)) {
    return Doubt::overrides_library;
  }
  if (function.has(Attribute::kept)) {
    return Doubt::kept_by_library;
  }
  if (function.has(Attribute::unlisted)) {
    return Doubt::unlisted;
  }
  if (function.has_summary() && is_runtime_hook(function)) {
    return Doubt::runtime_hook;
  }
  if (const Doubt doubt = doubt_by_linkage(function, missing); doubt != Doubt::no) {
    return doubt;
  }
  if (is_missing(function) ||
      (function.has(Attribute::is_virtual) && missing.may_extend_classes())) {
    return Doubt::missing_code;
  }
  if (function.has(Attribute::entry)) {
    return Doubt::other_entry;
  }
  return function.has_summary() && is_unreached_destructor(function) ? Doubt::destructor
                                                                     : Doubt::no;
}

// A call of a virtual method may reach any of its overriders.
void pass_to_overriders(const Program& program, std::vector<Doubt>& doubts) {
  std::vector<Index> open;
  for (Index index = 0; index < doubts.size(); ++index) {
    if (doubts[index] != Doubt::no && doubts[index] != Doubt::destructor) {
      open.push_back(index);
    }
  }
  while (!open.empty()) {
    const Index next = open.back();
    open.pop_back();
    for (const Index overrider : program.functions[next].overriders) {
      if (doubts[overrider] == Doubt::no || doubts[next] < doubts[overrider]) {
        doubts[overrider] = doubts[next];
        open.push_back(overrider);
      }
    }
  }
}

}  // namespace

bool is_missing(const ProgramFunction& function) {
  return function.file == none && !function.has(Attribute::system) &&
         !function.has(Attribute::intrinsic) && !function.has(Attribute::abstract);
}

MissingCode::MissingCode(const Program& program)
    : linked_in(program.unsummarized.begin(), program.unsummarized.end()),
      has_unread_files(!program.gaps.empty()) {
  for (Index file = 0; file < program.files.size(); ++file) {
    if (program.files[file].is_outdated()) {
      outdated_files.insert(file);
    }
  }
  for (const ProgramFunction& function : program.functions) {
    if (is_missing(function)) {
      (function.has(Attribute::from_library) ? in_libraries : linked_in)
          .insert(program.full_name_of(function));
    }
    has_main = has_main || function.has(Attribute::main);
    has_exports = has_exports || (function.has(Attribute::exported) &&
                                  !function.has(Attribute::system) && !is_runtime_hook(function));
  }
  for (const ProgramVariable& variable : program.variables) {
    if (is_from_missing_object(variable)) {
      linked_in.insert(program.full_name_of(variable));
    }
  }
}

std::vector<Doubt> find_doubts(const Program& program, const MissingCode& missing) {
  std::vector<Doubt> doubts;
  doubts.reserve(program.functions.size());
  for (const ProgramFunction& function : program.functions) {
    const Doubt own = own_doubt_of(function, missing);
    const bool is_for_others = !missing.has_main && (function.has(Attribute::external) ||
                                                     function.has(Attribute::is_virtual));
    doubts.push_back(
        is_for_others && (own == Doubt::no || own == Doubt::destructor) ? Doubt::no_main : own);
  }
  pass_to_overriders(program, doubts);
  return doubts;
}

std::vector<bool> find_called_from_outside(const Program& program) {
  std::vector<bool> is_called;
  for (const Doubt doubt : find_doubts(program, MissingCode(program))) {
    is_called.push_back(doubt != Doubt::no && doubt != Doubt::destructor &&
                        doubt != Doubt::other_entry && doubt != Doubt::no_main);
  }
  for (const ProgramFunction& function : program.functions) {
    for (const Call& call : function.body.calls) {
      if (call.kind == Call::Kind::direct) {
        std::ranges::for_each(call.candidates, [&](Index each) { is_called[each] = true; });
      }
    }
  }
  return is_called;
}

Doubt doubt_of(const ProgramVariable& variable, const MissingCode& missing) {
  if (is_known_to_outdated_file(variable, missing)) {
    return Doubt::outdated;
  }
  if (variable.has(Attribute::unlisted)) {
    return Doubt::unlisted;
  }
  return variable.file == none ? Doubt::missing_code : doubt_by_linkage(variable, missing);
}

}  // namespace limn::summary
