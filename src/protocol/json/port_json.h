#pragma once

#include "base/json/writer.h"
#include "summary/loops/check/findings.h"
#include "summary/loops/directive.h"

// The answers about porting loops. Each function writes members into an open object.
namespace limn::protocol {

// Writes whether the loop is parallel, its clauses and its directive. A function has the same keys,
// with nothing in them.
void write_port(JsonWriter& json, const summary::Program& program,
                const summary::loops::LoopPort& port);

// Writes which loop it is, and then its verdict.
void write_surveyed_loop(JsonWriter& json, const summary::Program& program,
                         const summary::loops::Verdict& verdict);

void write_port_check(JsonWriter& json, const summary::Program& program,
                      const summary::loops::PortCheck& check);

}  // namespace limn::protocol
