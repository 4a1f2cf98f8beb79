#pragma once

#include <string_view>

#include "summary/records/record.h"

// The order of a record's fields, for its writer and its reader. An `Archive` is called with the
// fields, and has a method for each kind of field that must be checked when it is read.
namespace limn::summary {

constexpr std::string_view section_name = ".IPXPORT";
constexpr std::string_view record_mark = "LIMN-SUMMARY ";
constexpr uint32_t record_version = 3;

// FNV-1a.
inline uint64_t checksum_of(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

// The reader checks these indexes once it has the whole unit.
template <typename Archive>
void transfer_optional(Archive& archive, Index& index) {
  if (archive.version() >= 3) {
    Index stored = index + 1;
    archive(stored);
    index = stored - 1;
  }
}

template <typename Archive>
void transfer(Archive& archive, Member& member) {
  archive(member.owner, member.name, member.type, member.bounds, member.size);
  archive.at_most(member.kind, Member::Kind::whole);
  archive(member.is_in_union, member.holds_pointers, member.is_reference, member.is_fortran);
}

template <typename Archive>
void transfer(Archive& archive, MemberStep& step) {
  transfer_optional(archive, step.before);
  transfer_optional(archive, step.member);
  archive.at_most(step.depth, deepest);
}

template <typename Archive>
void transfer(Archive& archive, Allocation& allocation) {
  archive.at_most(allocation.kind, Allocation::Kind::reallocation);
  archive.optional_variable(allocation.variable);
  archive(allocation.line);
  archive.optional_loop(allocation.loop);
}

template <typename Archive>
void transfer(Archive& archive, Source& source) {
  archive.variable(source.variable);
  archive(source.is_pointer);
  archive.at_most(source.depth, deepest);
  transfer_optional(archive, source.members);
}

template <typename Archive>
void transfer(Archive& archive, Value& value) {
  archive.at_most(value.kind, Value::Kind::function);
  archive(value.constant, value.sources);
  archive.functions(value.functions);
}

template <typename Archive>
void transfer(Archive& archive, Assignment& assignment) {
  archive.variable(assignment.variable);
  archive.at_most(assignment.depth, deepest);
  archive(assignment.line, assignment.value);
  transfer_optional(archive, assignment.members);
}

template <typename Archive>
void transfer(Archive& archive, Access& access) {
  archive.variable(access.variable);
  archive.at_most(access.kind, Access::Kind::mention);
  archive.at_most(access.depth, deepest);
  archive(access.line);
  archive.optional_loop(access.loop);
  transfer_optional(archive, access.members);
}

template <typename Archive>
void transfer(Archive& archive, Argument& argument) {
  archive(argument.value, argument.is_read_only, argument.is_reference, argument.leads_to_pointers);
}

template <typename Archive>
void transfer(Archive& archive, Call& call) {
  archive.at_most(call.kind, Call::Kind::pointer);
  if (call.kind == Call::Kind::pointer) {
    archive(call.pointer);
  } else {
    archive.function(call.callee);
  }
  archive(call.line);
  archive.optional_loop(call.loop);
  archive(call.attributes.bits, call.arguments);
  archive.optional_variable(call.result);
}

template <typename Archive>
void transfer(Archive& archive, Loop& loop) {
  archive(loop.line, loop.last_line);
  archive.optional_loop(loop.parent);
  archive.count_loop();
  if (archive.version() >= 3) {
    archive(loop.is_array_statement);
  }
}

template <typename Archive>
void transfer(Archive& archive, Region& region) {
  archive(region.is_acc, region.directive, region.line, region.last_line);
}

template <typename Archive>
void transfer(Archive& archive, Entity& entity) {
  archive(entity.name, entity.linkage_name, entity.alias_of, entity.module, entity.type);
  archive.optional_path(entity.path);
  archive(entity.line);
  archive.optional_function(entity.host);
  archive.at_most(entity.linkage, Linkage::external);
  archive(entity.attributes.bits);
}

template <typename Archive>
void transfer(Archive& archive, Variable& variable) {
  transfer(archive, static_cast<Entity&>(variable));
  archive(variable.initial, variable.block, variable.offset, variable.size);
  archive.at_most(variable.reach, deepest);
  if (archive.version() >= 3) {
    archive(variable.bounds);
  }
}

template <typename Archive>
void transfer(Archive& archive, Function& function) {
  transfer(archive, static_cast<Entity&>(function));
  archive.functions(function.overriders);
  archive.functions(function.calls_back);
  Body& body = function.body;
  archive.start_body();
  archive(body.size);
  archive.variables(body.parameters);
  archive.optional_variable(body.result);
  archive.optional_variable(body.further_arguments);
  archive(body.loops, body.regions, body.calls, body.accesses, body.assignments, body.modules_used);
  if (archive.version() >= 3) {
    archive(body.outline.text);
    archive.optional_variables(body.outline.variables);
    archive.functions(body.outline.functions);
    archive(body.allocations, body.included);
  }
}

template <typename Archive>
void transfer(Archive& archive, DataType& type) {
  archive(type.name, type.size, type.structure);
}

template <typename Archive>
void transfer(Archive& archive, Unit& unit) {
  archive.at_most(unit.language, Language::fortran);
  archive(unit.compiler, unit.paths, unit.types, unit.modules, unit.variables, unit.functions,
          unit.initializers);
  if (archive.version() >= 2) {
    archive(unit.unlisted_symbols);
  }
  if (archive.version() >= 3) {
    archive(unit.members, unit.steps);
  }
}

}  // namespace limn::summary
