// What CUDA's descriptors hold and ROCm's cannot, kept beside them.
#pragma once

#if !defined(__cplusplus)
#error "the wrappers for this library need C++; build C files with `--libraries shim`"
#endif

#include <map>
#include <mutex>

namespace hipify {

// One table for each kind of note in the whole process, whichever shared object asks.
template <class Note, class Key = const void*> class __attribute__((visibility("default"))) Notes {
public:
  // A key that has no note has the default one.
  static Note get(const Key& key) {
    std::lock_guard<std::mutex> lock(table().mutex);
    const auto found = table().notes.find(key);
    return found == table().notes.end() ? Note() : found->second;
  }

  template <class Change> static void change(const Key& key, Change change) {
    std::lock_guard<std::mutex> lock(table().mutex);
    change(table().notes[key]);
  }

  static void set(const Key& key, const Note& note) {
    change(key, [&](Note& kept) { kept = note; });
  }

  static void forget(const Key& key) {
    std::lock_guard<std::mutex> lock(table().mutex);
    table().notes.erase(key);
  }

private:
  struct Table {
    std::mutex mutex;
    std::map<Key, Note> notes;
  };

  // Never destroyed, since a program's own static objects may destroy descriptors later still.
  static Table& table() {
    static Table* table = new Table;
    return *table;
  }
};

} // namespace hipify

// Returns a status that is not success, which is 0 in every library.
#define __HIPIFY_TRY(call)                                                                                             \
  if (const auto __status = (call)) return __status
