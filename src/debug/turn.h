#pragma once

// One thread at a time reports a panic or a crash. The others wait, so that they neither mix their
// text into the report nor end the process before it is out.
namespace limn::debug {

bool try_take_turn();
void take_turn();

// The process is about to die, unless a handler saves it. The next thread waits a little for that.
void end_turn();

// Returns when no other thread reports or is about to die.
void wait_for_reports();

}  // namespace limn::debug
