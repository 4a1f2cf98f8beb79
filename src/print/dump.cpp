#include "print/dump.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/core/arena.h"
#include "base/core/cursor.h"
#include "base/host/decoded_text.h"
#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"

namespace limn::print {
namespace {

constexpr std::string_view file_magic = "LIMNDUMP";
constexpr std::string_view buffer_magic = "LIMNPBUF";
constexpr size_t max_stream_size = size_t{4} << 30;

// A saved file has the version of its buffers. Each version only adds to the one before.
bool is_known_version(uint32_t version) {
  return version >= 1 && version <= LIMN_DETAIL_VERSION;
}

[[noreturn]] void refuse_version(const std::string& place, uint32_t version) {
  throw Error(place + ": format version " + std::to_string(version) +
              "; this Limn reads versions 1 to " + std::to_string(LIMN_DETAIL_VERSION));
}

// Returns how many buffers a saved file should have; nothing for a raw dump.
std::optional<uint32_t> read_file_header(Bytes bytes, const std::string& name, Snapshot& snapshot) {
  if (!as_text(bytes).starts_with(file_magic)) {
    return std::nullopt;
  }
  Cursor cursor(bytes, ByteOrder::little, file_magic.size());
  const uint32_t version = cursor.u32();
  const uint32_t count = cursor.u32();
  const std::string_view ending = as_text(cursor.bytes(cursor.u32()));
  if (cursor.failed()) {
    throw Error(name, "the file is cut short within its header");
  }
  if (!is_known_version(version)) {
    refuse_version(name, version);
  }
  snapshot.ending = ending.empty() ? snapshot.ending : printable(ending);
  return count;
}

struct Found {
  size_t offset = 0;
  std::optional<limn_print_buffer> header;  // Nothing if it is damaged.
};

// Either half of the magic will do, so that damage to the other does not hide a buffer.
std::vector<size_t> find_candidates(Bytes bytes) {
  std::vector<size_t> offsets;
  for (const size_t half : {size_t{0}, word_size}) {
    for (size_t from = half; from < bytes.size();) {
      const void* found = memmem(&bytes[from], bytes.size() - from, &buffer_magic[half], word_size);
      if (found == nullptr) {
        break;
      }
      from = static_cast<const uint8_t*>(found) - bytes.data() + word_size;
      offsets.push_back(from - word_size - half);
    }
  }
  std::ranges::sort(offsets);
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  return offsets;
}

// The magic also stands in the kernel's own code and texts, but neither a version nor a check
// follows.
bool was_header(limn_print_buffer header) {
  if (header.magic[0] == LIMN_DETAIL_MAGIC_0 && header.magic[1] == LIMN_DETAIL_MAGIC_1 &&
      is_known_version(header.version)) {
    return true;
  }
  for (header.version = 1; is_known_version(header.version); ++header.version) {
    if (header.check == limn_detail_header_check(&header)) {
      return true;
    }
  }
  return false;
}

std::vector<Found> find_headers(Bytes bytes, const std::string& name) {
  std::vector<Found> found;
  for (const size_t offset : find_candidates(bytes)) {
    if (!found.empty() && found.back().header &&
        offset < found.back().offset + sizeof(limn_print_buffer)) {
      continue;
    }
    limn_print_buffer header{};
    std::memcpy(&header, &bytes[offset], std::min(sizeof header, bytes.size() - offset));
    const bool is_sound = has_sound_header(header) && fits(offset, sizeof header, bytes.size());
    if (is_sound && !is_known_version(header.version)) {
      refuse_version(name + "+" + to_hex(offset), header.version);
    }
    if (was_header(header)) {
      found.push_back(
          {.offset = offset, .header = is_sound ? std::optional(header) : std::nullopt});
    }
  }
  return found;
}

std::string explain_no_buffer(std::string_view contents) {
  if (contents.empty()) {
    return "the file is empty";
  }
  if (contents.contains("NMILFUBP") || contents.contains("FUBPNMIL")) {
    return "the dump's bytes are swapped within each word; dump the memory byte by byte";
  }
  if (contents.starts_with("\x1f\x8b") || contents.starts_with("\x28\xb5\x2f\xfd")) {
    return "is compressed; decompress it first";
  }
  if (!DecodedText(contents.substr(0, 4096)).view().contains('\0')) {
    return "is text, and a dump must be binary; convert hex with `xxd -r` or `objcopy -O binary`";
  }
  return "has no print buffer; a dump must include the buffer's first bytes, which are " +
         std::string(buffer_magic);
}

}  // namespace

void write_dump(std::span<const BufferImage> buffers, std::string_view ending, Sink& out) {
  std::string start(file_magic);
  const std::array<uint32_t, 3> fields = {LIMN_DETAIL_VERSION,
                                          static_cast<uint32_t>(buffers.size()),
                                          static_cast<uint32_t>(ending.size())};
  start.append(text_of(std::span<const uint32_t>(fields))).append(ending);
  start.resize(align_up(start.size(), word_size));
  out.write(start);
  for (const BufferImage& buffer : buffers) {
    out.write(text_of(std::span(&buffer.header(), 1)));
    out.write(text_of(buffer.words()));
  }
}

// Saved buffers are found by searching too, so that damage to one does not hide the next.
void read_dump(Bytes bytes, const std::string& name, Snapshot& snapshot) {
  const std::optional<uint32_t> expected = read_file_header(bytes, name, snapshot);
  const std::vector<Found> found = find_headers(bytes, name);
  if (found.empty() && !expected) {
    throw Error(name, explain_no_buffer(as_text(bytes)));
  }
  for (size_t i = 0; i < found.size(); ++i) {
    const std::string place = name + "+" + to_hex(found[i].offset);
    const size_t start = found[i].offset + sizeof(limn_print_buffer);
    const size_t end = i + 1 < found.size() ? found[i + 1].offset : bytes.size();
    if (found[i].header) {
      snapshot.buffers.emplace_back(*found[i].header, bytes.subspan(start, end - start), place);
    } else {
      snapshot.damage.push_back(
          place + ": a buffer's header is corrupt or cut short, so the buffer is skipped");
    }
  }
  if (expected && found.size() < *expected) {
    snapshot.damage.push_back(name + ": only " + std::to_string(found.size()) + " of its " +
                              std::to_string(*expected) +
                              " buffers are there; it is cut short or corrupt");
  }
}

void load_dump(const std::string& path, Snapshot& snapshot) {
  Arena arena;
  read_dump(read_input(arena, path, max_stream_size), path == "-" ? "standard input" : path,
            snapshot);
}

Snapshot load_dumps(std::span<const std::string> paths) {
  Snapshot snapshot;
  for (const std::string& path : paths) {
    load_dump(path, snapshot);
  }
  if (snapshot.buffers.empty()) {
    throw Error(snapshot.damage.empty() ? paths[0] + ": has no print buffer" : snapshot.damage[0]);
  }
  return snapshot;
}

}  // namespace limn::print
