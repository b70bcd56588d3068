// What the back ends share in finding and calling entry points.
#pragma once

#include "core/device.h"
#include "core/failure.h"

#include <map>
#include <mutex>
#include <utility>

namespace freshet {

/// Names are string literals, so their addresses serve as keys.
class EntryCache {
public:
    template <typename Make>
    Entry get(const Code& code, const char* name, const Make& make) {
        const std::lock_guard lock(mutex_);
        const Key key(&code, name);
        const auto found = entries_.find(key);
        if (found != entries_.end()) return found->second;
        const Entry made = entries_.emplace(key, make()).first->second;
        if (!made.cpu) expect_teardown();
        return made;
    }

private:
    using Key = std::pair<const Code*, const char*>;

    std::mutex mutex_;
    std::map<Key, Entry> entries_;
};

[[noreturn]] inline void refuse_missing_entry(const std::string& name) {
    throw Failure("the kernel file has no entry point " + name +
                  "; it and the host file come from different translations");
}

template <typename TableEntry>
const TableEntry* find_in_table(const TableEntry* table, const std::string& name) {
    for (; table->name; ++table) {
        if (name == table->name) return table;
    }
    refuse_missing_entry(name);
}

inline std::vector<void*> addresses(std::vector<Slot>& slots) {
    std::vector<void*> result;
    result.reserve(slots.size());
    for (Slot& slot : slots) result.push_back(slot.data());
    return result;
}

} // namespace freshet
