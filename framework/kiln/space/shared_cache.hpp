#pragma once

#include <map>
#include <memory>
#include <typeindex>
#include <vector>

namespace kiln::internal {

/// Values that are costly to make, shared by all who ask for an equal key while any of them holds the value.
class SharedCache {
 public:
  /// A Key is a struct with ==, and with a type Value that `make` returns. A key lives as long as its value, so it may
  /// own what it names. The last value of each type of key is also held here, because set-up often drops one kernel
  /// just before it makes another like it.
  template <class Key, class Make>
  std::shared_ptr<const typename Key::Value> get(const Key& key, const Make& make) {
    using Entry = EntryFor<Key>;
    Kind& kind = kinds_[typeid(Key)];
    std::erase_if(kind.entries, [](const auto& entry) { return entry.expired(); });
    std::shared_ptr<const Entry> found;
    for (const auto& held : kind.entries) {
      if (auto entry = std::static_pointer_cast<const Entry>(held.lock()); entry->key == key) found = entry;
    }
    kind.last = found;  // Frees the old value before a new one is made.
    if (!found) {
      kind.last = found = std::make_shared<const Entry>(Entry{key, make()});
      kind.entries.emplace_back(found);
    }
    return {found, &found->value};
  }

 private:
  template <class Key>
  struct EntryFor {
    Key key;
    typename Key::Value value;
  };
  struct Kind {
    std::vector<std::weak_ptr<const void>> entries;
    std::shared_ptr<const void> last;
  };
  std::map<std::type_index, Kind> kinds_;
};

}  // namespace kiln::internal
