#include "print/decoder.h"

#include <algorithm>

#include "base/host/stable_sort.h"
#include "base/host/text.h"
#include "print/losses.h"

namespace limn::print {
namespace {

constexpr size_t most_damage_warnings = 20;

// Goes through the records of a buffer, or of its reserve. After damage it tries every word as the
// start of a record. Each false start of a long one costs its length, so those have a budget.
class RecordScanner {
 public:
  RecordScanner(Words words, uint32_t owner) : words_(words), owner_(owner) {}

  // The size of the sound record at `place`, or 0.
  size_t size_at(size_t place) {
    const size_t size = record_size(words_.subspan(place));
    if (size == 0 || (size > short_size && wasted_ > short_size * words_.size())) {
      return 0;
    }
    const Words record = words_.subspan(place, size);
    if (check_of(record, owner_) == record[check_place]) {
      return size;
    }
    wasted_ += size;
    return 0;
  }

  // Where the next sound record starts, or the end.
  size_t recover_after(size_t place) {
    do {
      ++place;
    } while (place < words_.size() && size_at(place) == 0);
    return place;
  }

 private:
  static constexpr size_t short_size = 64;

  Words words_;
  uint32_t owner_;
  size_t wasted_ = 0;
};

class Decoder {
 public:
  explicit Decoder(Decoded& decoded) : decoded_(decoded) {}

  void run() {
    size_t most_records = 0;
    for (const BufferImage& buffer : decoded_.snapshot.buffers) {
      most_records += buffer.records().size() / (body_place + 1);
    }
    decoded_.records.reserve(most_records);
    for (const std::string& damage : decoded_.snapshot.damage) {
      note_damage(damage);
    }
    for (const BufferImage& buffer : decoded_.snapshot.buffers) {
      read_buffer(buffer);
    }
    if (lacks_sites_) {
      borrow_missing_sites();
    }
    sort_stably(decoded_.records, [](const PrintRecord& record) { return record.core(); });
    if (decoded_.losses.damaged_places > most_damage_warnings) {
      decoded_.warnings.push_back(
          "there is damage in " +
          std::to_string(decoded_.losses.damaged_places - most_damage_warnings) + " more places");
    }
    count_dropped(decoded_.snapshot, any_sites_, decoded_.losses, decoded_.warnings);
    if (!decoded_.snapshot.ending.empty()) {
      decoded_.warnings.push_back(decoded_.snapshot.ending);
    }
  }

 private:
  void note_damage(std::string message) {
    if (++decoded_.losses.damaged_places <= most_damage_warnings) {
      decoded_.warnings.push_back(std::move(message));
    }
  }

  void note_damage(const BufferImage& buffer, const std::string& what) {
    const std::string owner =
        buffer.is_pool_head() ? "the pool's head" : decoded_.snapshot.names.describe(buffer.core());
    note_damage((buffer.place().empty() ? "" : buffer.place() + ": ") + owner + ": " + what);
  }

  void read_buffer(const BufferImage& buffer) {
    const size_t first = decoded_.records.size();
    own_sites_.clear();
    if ((buffer.header().flags & LIMN_DETAIL_WAS_OVERWRITTEN) != 0) {
      note_damage(buffer, "something wrote over the buffer's header, so records may be missing");
    }
    read_area(buffer, buffer.records(), buffer.records_size(), "its records");
    read_area(buffer, buffer.reserve(), buffer.header().reserve_used, "its reserve");
    if (const size_t wanted = LIMN_DETAIL_RESERVE_SIZE + buffer.records_size();
        buffer.words().size() < wanted) {
      note_damage(buffer, "the buffer is cut short by " +
                              std::to_string((wanted - buffer.words().size()) * word_size) +
                              " bytes");
    }
    lacks_sites_ |= set_sites(std::span(decoded_.records).subspan(first), own_sites_) != 0;
    any_sites_.insert(own_sites_.begin(), own_sites_.end());
  }

  // Anything after `expected_size` that is no record is taken for unused room.
  void read_area(const BufferImage& buffer, Words words, size_t expected_size,
                 std::string_view name) {
    RecordScanner scanner(words, buffer.header().owner);
    for (size_t place = 0; place < words.size();) {
      if (const size_t size = scanner.size_at(place); size != 0) {
        take(words.subspan(place, size), buffer.core());
        place += size;
        continue;
      }
      if (place >= expected_size && words[place] == 0) {
        break;
      }
      const size_t resume = scanner.recover_after(place);
      const size_t end = resume == words.size() && place < expected_size
                             ? std::min(resume, expected_size)
                             : resume;
      note_damage(buffer, std::to_string((end - place) * word_size) + " bytes at " +
                              to_hex(place * word_size) + " in " + std::string(name) +
                              (words[place] == 0 ? " were never finished" : " are corrupt") +
                              ", and are skipped");
      place = resume;
    }
  }

  void take(Words record, uint32_t core) {
    const Head head(record[0]);
    if (head.kind != LIMN_DETAIL_SITE) {
      decoded_.records.push_back(
          Access::make_record(record, nullptr, head.is_failure() ? record[body_place] : core));
      return;
    }
    const std::string_view text(reinterpret_cast<const char*>(record.data() + body_place + 2),
                                record[body_place + 1]);
    const std::string_view file = text.substr(0, text.find('\0'));
    Site site{.file = std::string(file),
              .line = record[body_place],
              .text = std::string(text.substr(std::min(file.size() + 1, text.size())))};
    const bool is_cut = head.detail != 0;
    site.text += is_cut ? "..." : "";
    own_sites_.try_emplace(record[site_place], &*decoded_.sites.insert(std::move(site)).first);
  }

  // A record may come before its site's text. Returns how many are still without one.
  static size_t set_sites(std::span<PrintRecord> records, const Sites& sites,
                          const Site* otherwise = nullptr) {
    size_t missing = 0;
    auto last = sites.end();
    for (PrintRecord& record : records) {
      if (Access::site(record) != nullptr) {
        continue;
      }
      const Words words = Access::words(record);
      last = last != sites.end() && last->first == words[site_place]
                 ? last
                 : sites.find(words[site_place]);
      missing += last == sites.end() ? 1 : 0;
      record =
          Access::make_record(words, last != sites.end() ? last->second : otherwise, record.core());
    }
    return missing;
  }

  // Another core may have the text that this one lost.
  void borrow_missing_sites() {
    const Site* unknown = &*decoded_.sites.insert({.file = "??"}).first;
    if (const size_t missing = set_sites(decoded_.records, any_sites_, unknown); missing != 0) {
      decoded_.warnings.push_back("the file, line and prefix of " + counted(missing, "record") +
                                  " were lost");
    }
  }

  Decoded& decoded_;
  Sites own_sites_;
  Sites any_sites_;
  bool lacks_sites_ = false;
};

}  // namespace

std::shared_ptr<const Decoded> decode(Snapshot snapshot) {
  auto decoded = std::make_shared<Decoded>();
  decoded->snapshot = std::move(snapshot);
  Decoder(*decoded).run();
  return decoded;
}

}  // namespace limn::print
