#pragma once

#include "base/core/palette.h"
#include "query/steps/frames.h"
#include "query/values/value.h"
#include "trace/store/whole_value.h"

// Steps, as people read them.
namespace limn::query {

// Returns a float as a float, a small number in decimal, any other in hex, and `?` if it is
// unknown. A vector is its lanes from the low end, as in `{1.0, 2.0}`.
std::string describe_value(const trace::WholeValue& value);

std::string describe_element(const std::optional<Element>& element);

// Returns an operand's name: `a1`, `[0x2000]` or `to(1,0)`.
std::string describe_operand(const trace::Catalog& catalog, const trace::Use& use);

// Returns one word with its name: `a1=0x2000`, or `v0[127:64]={3.0, 4.0}` for a part of a vector.
std::string describe_use(const trace::Catalog& catalog, const trace::Use& use);

// Returns a value that a step has given, with its place: `fa0=nan`, or `xmm1[2]=inf` for a lane.
// `use` is the index of the operand that has it, if one does.
std::string describe_held_value(const trace::Catalog& catalog, const Step& step,
                                std::optional<size_t> use, const Value& value);

// Returns the cause and the address of the step's trap, as far as they are known.
std::string describe_trap(const Step& step);

// Returns what the step reads, and after an arrow what it writes: `a1=0x2000 [0x2000]=42 -> a0=42`.
std::string describe_operands(const trace::Catalog& catalog, const Step& step);

// Appends the step's address and text, as in `0x0104  lw a0, 0(a1)`, and then its operands.
void append_instruction(std::string& out, const trace::Catalog& catalog, const Step& step,
                        const Palette& palette);

// Appends a text such as `add at math.h:25 in compute at main.c:10`, if the place is known.
void append_place(std::string& out, const trace::SourcePlace& place, const Palette& palette);

// Appends a numbered line, with the path as seen from the working folder.
void append_stack_frame(std::string& out, size_t number, const StackFrame& frame,
                        const Palette& palette);

// Returns a text such as `task 1` or `handler 0`.
std::string describe_task(uint64_t task);

}  // namespace limn::query
