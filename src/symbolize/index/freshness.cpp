#include "symbolize/index/freshness.h"

#include "symbolize/index/encoder.h"

namespace limn::symbolize::index {
namespace {

uint64_t hash_of_encoded(const Encoder& encoded) {
  return hash_of(as_bytes(encoded.bytes()));
}

// It is the same for a program, its stripped copy and its debug file.
uint64_t hash_layout(const Module::Files& files) {
  const bool has_sections = !files.program->sections.empty() || files.debug == nullptr;
  Encoder encoded;
  for (const object::Section* code : (has_sections ? files.program : files.debug)->code_sections) {
    encoded.add(code->address);
    encoded.add(code->size);
  }
  return hash_of_encoded(encoded);
}

// Calls `add(file, encoded)` for each file that the answers come from.
template <typename Add>
uint64_t hash_files(const Module::Files& files, Add add) {
  Encoder encoded;
  for (const object::ObjectFile* file :
       {files.program, files.debug != files.program ? files.debug : nullptr}) {
    encoded.add(file != nullptr ? 1 : 0);
    if (file != nullptr) {
      add(*file, encoded);
    }
  }
  return hash_of_encoded(encoded);
}

uint64_t hash_stamps(const Module::Files& files) {
  return hash_files(files, [](const object::ObjectFile& file, Encoder& encoded) {
    const system::FileStamp stamp = system::stamp_of(file.path.data());
    encoded.add(stamp.inode);
    encoded.add(stamp.size);
    encoded.add(stamp.modified);
    // An archive's member has no stamp of its own.
    encoded.add(stamp == system::FileStamp() ? hash_of(file.bytes) : 0);
  });
}

uint64_t hash_contents(const Module::Files& files) {
  return hash_files(files, [](const object::ObjectFile& file, Encoder& encoded) {
    encoded.add(hash_of(file.bytes));
  });
}

}  // namespace

Provenance provenance_of(const Module::Files& files) {
  return {
      .layout = hash_layout(files), .stamps = hash_stamps(files), .contents = hash_contents(files)};
}

// The stamps save reading the files. Copies have other stamps, and are told by their contents.
bool is_fresh(const CheckedFile& index, const Module::Files& files) {
  const Provenance& made = index.provenance();
  if (!index.has(is_from_dwarf) || made.layout != hash_layout(files)) {
    return false;
  }
  if (files.debug == nullptr) {
    return true;
  }
  return !index.has(is_partial) &&
         (made.stamps == hash_stamps(files) || made.contents == hash_contents(files));
}

}  // namespace limn::symbolize::index
