#include "query/code/names.h"

#include "base/core/path.h"
#include "base/host/text.h"
#include "query/code/type_names.h"

namespace limn::query {
namespace {

void add_variables(Session& session, size_t kernel, std::vector<Name>& names) {
  const rundir::MemoryMap* map = session.find_memory_map();
  if (map != nullptr && kernel < map->size()) {
    for (const rundir::MapSymbol& symbol : (*map)[kernel].symbols) {
      names.push_back({.kind = "variable", .name = symbol.name, .detail = symbol.type.describe()});
    }
    return;
  }
  const debuginfo::Kernel& own = session.kernels()[kernel].kernel();
  for (const debuginfo::Declaration& each : own.declarations) {
    names.push_back({.kind = "variable",
                     .name = std::string(each.name),
                     .detail = std::string(type_name_of(own, each))});
  }
}

}  // namespace

std::vector<Name> list_names(Session& session, size_t kernel, std::string_view part) {
  const CodeIndex& index = session.kernels()[kernel].index();
  std::vector<Name> names;
  for (const FunctionEntry& function : index.outline()) {
    const std::string detail =
        function.role.empty() ? counted(function.size, "instruction") : function.role;
    names.push_back({"function", function.label(), detail, function.instruction});
  }
  add_variables(session, kernel, names);
  for (size_t file = 0; file < index.files().size(); ++file) {
    const std::string_view path = index.files()[file].path;
    names.push_back({"file", std::string(base_name(path)), std::string(folder_of(path)), file});
  }
  const std::string wanted = lower_case(part);
  std::erase_if(names, [&](const Name& each) {
    return each.name.empty() || !lower_case(each.name).contains(wanted);
  });
  return names;
}

}  // namespace limn::query
