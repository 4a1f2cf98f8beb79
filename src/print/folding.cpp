#include "print/folding.h"

#include <map>
#include <unordered_map>

#include "base/host/element.h"
#include "base/host/stable_sort.h"

namespace limn::print {
namespace {

template <typename T>
void append_bytes(std::string& key, std::span<const T> items) {
  key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

// All that a record says, but not who said it.
void append_content(std::string& key, const PrintRecord& record) {
  const Head head(Access::words(record)[0]);
  const std::array<uint64_t, 3> start = {head.kind, head.detail,
                                         reinterpret_cast<uintptr_t>(Access::site(record))};
  append_bytes<uint64_t>(key, start);
  const size_t record_start = key.size() - (body_place * word_size);
  append_bytes(key, body_of(record).subspan(head.is_failure() ? 1 : 0));
  if (!may_have_compounds(record)) {
    return;
  }
  // Like strings are alike wherever they are, so their addresses are blanked.
  for (const PrintArgument& argument : record.arguments()) {
    if (argument.is_string()) {
      const size_t size = size_of(argument.type);
      key.replace(record_start + offset_of_value(record, argument.first), size, size, '\0');
    }
  }
}

// How lanes took turns is chance, so it does not tell cores apart.
std::string content_of_core(Records records) {
  std::vector<PrintRecord> by_lane(records.begin(), records.end());
  sort_stably(by_lane, &PrintRecord::lane);
  std::string key;
  for (const PrintRecord& record : by_lane) {
    const uint32_t lane = record.lane();
    append_bytes(key, Numbers(&lane, 1));
    append_content(key, record);
  }
  return key;
}

// A lane's second print of something joins the other lanes' second prints of it.
void write_folded_lanes(Records records, EntryWriter& writer) {
  struct Alike {
    std::map<uint32_t, size_t> count_by_lane;
    std::vector<size_t> entries;
  };
  std::unordered_map<std::string, Alike> by_content;
  std::vector<std::pair<const PrintRecord*, std::vector<uint32_t>>> entries;
  for (const PrintRecord& record : records) {
    std::string key;
    append_content(key, record);
    Alike& alike = by_content[key];
    const size_t turn = alike.count_by_lane[record.lane()]++;
    if (turn == alike.entries.size()) {
      alike.entries.push_back(entries.size());
      entries.emplace_back(&record, std::vector<uint32_t>());
    }
    entries[alike.entries[turn]].second.push_back(record.lane());
  }
  for (auto& [record, lanes] : entries) {
    std::ranges::sort(lanes);
    writer.write(*record, lanes);
  }
}

void write_folded(Records records, EntryWriter& writer) {
  std::unordered_map<std::string, size_t> by_content;
  std::vector<std::pair<Records, std::vector<uint32_t>>> groups;
  while (!records.empty()) {
    const Records own = take_core(records, records.front().core());
    const auto [found, is_new] = by_content.try_emplace(content_of_core(own), groups.size());
    if (is_new) {
      groups.emplace_back(own, std::vector<uint32_t>());
    }
    groups[found->second].second.push_back(own.front().core());
  }
  for (const auto& [own, cores] : groups) {
    writer.begin_cores(cores);
    write_folded_lanes(own, writer);
  }
}

}  // namespace

void for_each_entry(Records records, bool folds, EntryWriter& writer) {
  if (folds) {
    write_folded(records, writer);
    return;
  }
  while (!records.empty()) {
    const Records own = take_core(records, records.front().core());
    const uint32_t core = own.front().core();
    writer.begin_cores({&core, 1});
    for (const PrintRecord& record : own) {
      const uint32_t lane = record.lane();
      writer.write(record, {&lane, 1});
    }
  }
}

}  // namespace limn::print
