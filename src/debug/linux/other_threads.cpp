#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <memory>

#include "debug/linux/thread_status.h"
#include "debug/native.h"
#include "debug/side_stack.h"
#include "debug/thread.h"
#include "debug/thread_stacks.h"
#include "debug/turn.h"

// A thread is asked for its stack by a signal, in whose handler it walks that itself. The signal is
// SIGURG, which by default is ignored, so one that arrives after the handler has gone does no harm.
namespace limn::debug {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr int question_signal = SIGURG;
// A thread blocks all signals for a moment when it starts, and often while it handles one.
constexpr milliseconds time_to_unblock(100);

struct Question {
  enum class Stage : uint8_t { unsent, blocked, sent, answered, ended };

  int thread = 0;
  std::atomic<Stage> stage = Stage::unsent;
  limn_backtrace answer{};
};

// It has pages of its own, since a thread that is stopped in the handler may outlast the inquiry.
struct Questionnaire {
  std::span<Question> questions;  // By rising thread.
  bool is_for_crash = false;
};

constinit std::atomic<int> asking_thread = 0;
constinit std::atomic<const Questionnaire*> open_questionnaire = nullptr;
constinit std::atomic<int> readers_of_questionnaire = 0;
constinit struct sigaction programs_action{};

limn_backtrace walk_interrupted(const ucontext_t& context) {
  std::array<Address, LIMN_BACKTRACE_CAPACITY> addresses;
  for (Pace pace = Pace::wary;; pace = Pace::thorough) {
    cpu::Frame frame = cpu::interrupted_frame(context);
    Walker walker(frame, pace);
    const size_t count = walker.walk(addresses);
    if (!walker.lacked_register()) {
      return Trace{.addresses = {addresses.data(), count},
                   .ending = walker.ending(),
                   .images = walker.images()}
          .to_raw();
    }
  }
}

// Returns whether this thread had been asked.
bool answer_question(const Questionnaire& questionnaire, const ucontext_t& context) {
  const int self = this_thread();
  const auto found = std::ranges::lower_bound(questionnaire.questions, self, {}, &Question::thread);
  if (found == questionnaire.questions.end() || found->thread != self ||
      found->stage != Question::Stage::sent) {
    return false;
  }
  on_side_stack([&] { found->answer = walk_interrupted(context); });
  found->stage = Question::Stage::answered;
  return true;
}

void pass_to_program(int number, siginfo_t* info, void* context) {
  if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN) {
    return;
  }
  if ((programs_action.sa_flags & SA_SIGINFO) != 0) {
    programs_action.sa_sigaction(number, info, context);
  } else {
    programs_action.sa_handler(number);
  }
}

void on_question(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  ++readers_of_questionnaire;
  const Questionnaire* questionnaire = open_questionnaire;
  const bool was_asked = questionnaire != nullptr &&
                         answer_question(*questionnaire, *static_cast<ucontext_t*>(context));
  const bool must_stay = was_asked && questionnaire->is_for_crash;
  --readers_of_questionnaire;
  if (must_stay) {
    wait_for_reports();
  }
  errno = saved_errno;
  if (!was_asked || info->si_code != SI_TKILL) {
    pass_to_program(number, info, context);
  }
}

// Returns whether `is_done` came true in time.
bool wait_until(steady_clock::time_point deadline, FunctionRef<bool()> is_done) {
  while (!is_done()) {
    if (steady_clock::now() >= deadline) {
      return false;
    }
    pause_briefly();
  }
  return true;
}

bool try_to_become_asker() {
  int none = 0;
  return asking_thread.compare_exchange_strong(none, this_thread());
}

// A child of `fork` has neither the asker nor those that were answering.
void forget_parents_inquiry() {
  if (open_questionnaire.exchange(nullptr) != nullptr) {
    sigaction(question_signal, &programs_action, nullptr);
  }
  readers_of_questionnaire = 0;
  asking_thread = 0;
}

[[gnu::constructor(101)]] void watch_forks_for_inquiries() {
  watch_forks(nullptr, nullptr, forget_parents_inquiry);
}

// Sends the question if it can be received now. Returns whether it is worth waiting for.
bool follow_up(Question& question, bool waits_for_blocked) {
  using Stage = Question::Stage;
  Stage stage = question.stage;
  if (stage == Stage::sent && !is_thread_alive(question.thread)) {
    question.stage.compare_exchange_strong(stage, Stage::ended);
  } else if (stage == Stage::unsent || (stage == Stage::blocked && waits_for_blocked)) {
    const Reception reception = reception_of(question.thread, question_signal);
    if (reception == Reception::open) {
      question.stage = Stage::sent;
      syscall(SYS_tgkill, getpid(), question.thread, question_signal);
    } else {
      question.stage = reception == Reception::blocked ? Stage::blocked : Stage::ended;
    }
  }
  stage = question.stage;
  return stage == Stage::sent || (stage == Stage::blocked && waits_for_blocked);
}

// Returns whether all threads have left the questionnaire.
bool ask_all(const Questionnaire& questionnaire, milliseconds time_limit) {
  struct sigaction action{};
  action.sa_sigaction = on_question;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(question_signal, nullptr, &programs_action);
  open_questionnaire = &questionnaire;
  sigaction(question_signal, &action, nullptr);
  const steady_clock::time_point start = steady_clock::now();
  wait_until(start + time_limit, [&] {
    const bool waits_for_blocked = steady_clock::now() - start < time_to_unblock;
    bool is_done = true;
    for (Question& question : questionnaire.questions) {
      is_done = !follow_up(question, waits_for_blocked) && is_done;
    }
    return is_done;
  });
  sigaction(question_signal, &programs_action, nullptr);
  open_questionnaire = nullptr;
  return wait_until(steady_clock::now() + time_to_unblock,
                    [] { return readers_of_questionnaire == 0; });
}

// Writes the answers into `threads`, which are those that were asked, and leaves out the ones that
// have ended. Returns how many stay.
size_t take_answers(std::span<const Question> questions, std::span<ThreadStack> threads) {
  size_t count = 0;
  for (size_t i = 0; i < questions.size(); ++i) {
    const Question::Stage stage = questions[i].stage;
    if (stage == Question::Stage::answered) {
      threads[i].state = ThreadState::answered;
      threads[i].trace = questions[i].answer;
    } else if (stage == Question::Stage::blocked) {
      threads[i].state = ThreadState::blocks_signals;
    }
    if (stage != Question::Stage::ended) {
      threads[count++] = threads[i];
    }
  }
  return count;
}

// Returns how many of `threads` stay. Without memory to ask them, all do, as silent.
size_t ask_listed(const ThreadInquiry& inquiry, std::span<ThreadStack> threads) {
  const size_t size = sizeof(Questionnaire) + (threads.size() * sizeof(Question));
  void* pages = system::reserve_pages(size);
  if (pages == nullptr) {
    return threads.size();
  }
  auto* questionnaire = new (pages) Questionnaire{.is_for_crash = inquiry.is_for_crash};
  questionnaire->questions = {reinterpret_cast<Question*>(questionnaire + 1), threads.size()};
  for (size_t i = 0; i < threads.size(); ++i) {
    new (&questionnaire->questions[i]) Question{.thread = threads[i].id};
  }
  const bool is_unused = ask_all(*questionnaire, inquiry.time_limit);
  const size_t count = take_answers(questionnaire->questions, threads);
  if (is_unused) {
    system::release_pages(pages, size);
  }
  return count;
}

}  // namespace

bool ask_other_threads(const ThreadInquiry& inquiry, ArenaList<ThreadStack>& threads) {
  const size_t start = threads.size();
  const bool is_asker = wait_until(steady_clock::now() + (2 * inquiry.time_limit),
                                   [] { return try_to_become_asker(); });
  const bool is_listed = list_other_threads(threads);
  if (is_asker) {
    const std::span others = threads.items().subspan(start);
    threads.truncate(start + (is_listed ? ask_listed(inquiry, others) : 0));
    asking_thread = 0;
  }
  return is_listed;
}

}  // namespace limn::debug
