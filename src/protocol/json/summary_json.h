#pragma once

#include "base/json/writer.h"
#include "query/summary/call_graph.h"
#include "query/summary/summary.h"
#include "summary/questions/offload.h"
#include "summary/questions/uses.h"

namespace limn::summary::loops {
struct LoopPort;
}

namespace limn::protocol {

// Writes the answers about a summary, as docs/summary.md has them. Each public function writes
// members into an open object.
class SummaryWriter {
 public:
  // With `has_ids`, each function and variable also has its `id`.
  SummaryWriter(JsonWriter& json, query::Summary& known, bool has_ids)
      : json_(json), known_(known), program_(known.program()), has_ids_(has_ids) {}

  // `word` is `callers` or `callees`.
  void write_calls(summary::Index function, std::string_view word,
                   const summary::CallAnswer& calls);
  void write_uses(const summary::NamedData& data, std::span<const summary::Access::Kind> kinds,
                  const summary::UsesAnswer& uses);
  void write_unused(const summary::UnusedAnswer& unused);
  void write_offload(summary::Code code, const summary::Offload& plan,
                     const summary::loops::LoopPort& port);
  void write_graph(const query::CallGraph& graph);

  // These two write the members that tell which one it is.
  void write_function(summary::Index index);
  void write_variable(summary::Index index);

  void write_gaps(const summary::Gaps& gaps);

 private:
  void write_entity(const summary::Entity& entity);
  void write_subject(summary::Index function);
  void write_use(const summary::Use& use);
  void write_place(summary::Index function, uint32_t line);
  void write_data_use(const summary::DataUse& use);
  void write_members(const summary::OffloadVariable& used);
  void write_offload_variables(std::span<const summary::OffloadVariable> variables);
  void write_obstacle(const summary::Obstacle& obstacle);
  std::string_view function_name(summary::Index index) const;
  std::string_view variable_name(summary::Index index) const;

  JsonWriter& json_;
  query::Summary& known_;
  const summary::Program& program_;
  bool has_ids_;
};

// Returns `reads`, `writes` or `mentions`.
std::string_view plural_of(summary::Access::Kind kind);

}  // namespace limn::protocol
