#include "query/values/sums.h"

#include <algorithm>
#include <deque>

namespace limn::query {
namespace {

using arch::Operation;

class SumSplitter {
 public:
  SumSplitter(Sources& sources, const std::optional<Held>& own, size_t kept)
      : sources_(sources), own_(own), kept_(kept) {}

  std::vector<SummandGroup> split(Source sum) {
    open_.emplace_back(std::move(sum), false);
    while (!open_.empty()) {
      const auto [addition, is_negative] = std::move(open_.back());
      open_.pop_back();
      take(addition, is_negative);
    }
    join_groups_without_column();
    std::vector<SummandGroup> groups;
    groups.reserve(groups_.size());
    for (auto& [place, group] : groups_) {
      groups.push_back(std::move(group));
    }
    std::ranges::sort(groups, {}, [](const SummandGroup& each) { return each.first[0].order(); });
    return groups;
  }

 private:
  // A compiler that unrolls a loop makes several instructions for one place in the source.
  using Place = std::tuple<const char*, uint32_t, uint32_t, Address>;

  // Where a compiler merges two instructions of one line, it keeps no column. Such a group comes
  // just before the others of its line.
  void join_groups_without_column() {
    for (auto each = groups_.begin(); each != groups_.end();) {
      const auto [file, line, column, address] = each->first;
      const auto next = std::next(each);
      if (line == 0 || column != 0 || next == groups_.end() || std::get<0>(next->first) != file ||
          std::get<1>(next->first) != line) {
        each = next;
        continue;
      }
      next->second.count += each->second.count;
      next->second.has_sums = next->second.has_sums || each->second.has_sums;
      for (Summand& summand : each->second.first) {
        keep_if_early(next->second, std::move(summand));
      }
      each = groups_.erase(each);
    }
  }

  void keep_if_early(SummandGroup& group, Summand summand) const {
    const auto place = std::ranges::upper_bound(group.first, summand.order(), {}, &Summand::order);
    group.first.insert(place, std::move(summand));
    group.first.resize(std::min(group.first.size(), kept_));
  }

  void add_summand(const Source& addition, Summand summand) {
    const Step& step = *addition.maker->step;
    const std::vector<SourceLocation>& frames = step.site->place->frames;
    const bool has_line = !frames.empty() && frames[0].line != 0;
    SummandGroup& group =
        groups_[has_line ? Place(frames[0].file.data(), frames[0].line, frames[0].column, 0)
                         : Place(nullptr, 0, 0, step.site->address)];
    summand.time = step.time;
    summand.step = step.number;
    ++group.count;
    group.has_sums = group.has_sums || summand.is_sum;
    keep_if_early(group, std::move(summand));
  }

  void take(const Source& addition, bool is_negative) {
    using enum Operation;
    const Operation operation = addition.operation;
    const Moment moment = addition.maker->step.moment();
    const bool is_fused = addition.terms.size() == 3;
    const bool negates_last = operation == subtract || operation == multiply_subtract ||
                              operation == negated_multiply_subtract;
    if (is_fused) {
      const bool negates =
          operation == negated_multiply_add || operation == negated_multiply_subtract;
      Summand product{.place = 3, .is_negative = is_negative != negates};
      for (const std::optional<Value>& factor : std::span(addition.terms).first(2)) {
        product.factors.push_back({moment, factor.value_or(Value{.size = 8, .bits = 0})});
      }
      add_summand(addition, std::move(product));
    }
    // A sum that is used twice is taken apart only once, or doubling in a loop would never end.
    const bool may_branch = !is_fused && !has_branched_.contains({moment.tile, moment.step});
    const size_t before = open_.size();
    for (size_t index = is_fused ? 2 : 0; index < addition.terms.size(); ++index) {
      Summand summand{
          .place = index,
          .is_negative = is_negative != (negates_last && index + 1 == addition.terms.size())};
      take_term(addition, index, std::move(summand), is_fused || may_branch);
    }
    if (open_.size() > before + 1) {
      has_branched_.emplace(moment.tile, moment.step);
    }
  }

  void take_term(const Source& addition, size_t index, Summand summand, bool may_go_on) {
    const std::optional<Value>& term = addition.terms[index];
    if (!term) {
      summand.constant = addition.maker->step->site->constant;
      if (summand.constant != 0) {
        add_summand(addition, std::move(summand));
      }
      return;
    }
    const Held held{.moment = addition.maker->step.moment(), .value = *term};
    Source source = sources_.find(held, own_);
    if (may_go_on && is_sum(source)) {
      open_.emplace_back(std::move(source), summand.is_negative);
      return;
    }
    const std::optional<Element> number = source.held.value.number();
    if (source.kind != Source::Kind::number || !number || number->to_double() != 0 ||
        !source.doubt.empty()) {
      summand.factors.push_back(held);
      summand.is_sum = is_sum(source);
      add_summand(addition, std::move(summand));
    }
  }

  Sources& sources_;
  const std::optional<Held>& own_;
  size_t kept_;
  std::deque<std::pair<Source, bool>> open_;  // Each addition has whether it is subtracted.
  std::map<Place, SummandGroup> groups_;
  std::set<std::pair<TileId, uint64_t>> has_branched_;
};

}  // namespace

bool is_sum(const Source& source) {
  return source.kind == Source::Kind::operation &&
         (source.operation == Operation::add || source.operation == Operation::subtract ||
          source.terms.size() == 3) &&
         source.operation != Operation::other;
}

std::vector<SummandGroup> take_sum_apart(Sources& sources, Source sum,
                                         const std::optional<Held>& own, size_t kept) {
  return SumSplitter(sources, own, kept).split(std::move(sum));
}

}  // namespace limn::query
