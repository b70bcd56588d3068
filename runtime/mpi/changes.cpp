// A kernel scatters into this rank's window. What it changed there then goes to those who keep it.
#include "mpi/sweep.h"

namespace freshet::mpi {
namespace {

/// Adds each change as its Stretch, in bytes of the storage, and then those bytes.
void add_changes(Bytes& changes, Index first, const std::byte* before, const std::byte* after,
                 std::size_t length, std::size_t grain) {
    const auto differs = [&](std::size_t at) {
        return std::memcmp(before + at, after + at, grain) != 0;
    };
    for (std::size_t at = 0; at < length; at += grain) {
        const std::size_t start = at;
        while (at < length && differs(at)) at += grain;
        if (at == start) continue;
        const Stretch place{first + static_cast<Index>(start), static_cast<Index>(at - start)};
        const auto* const head = reinterpret_cast<const std::byte*>(&place);
        changes.insert(changes.end(), head, head + sizeof place);
        changes.insert(changes.end(), after + start, after + at);
    }
}

template <typename Visit>
void for_each_change(const std::vector<Bytes>& by_rank, const Visit& visit) {
    for (const Bytes& changes : by_rank) {
        Stretch place;
        for (std::size_t at = 0; at < changes.size(); at += sizeof place + place.count) {
            std::memcpy(static_cast<void*>(&place), &changes[at], sizeof place);
            visit(place, &changes[at + sizeof place]);
        }
    }
}

} // namespace

Stretches exposed_part(Storage& storage) {
    return is_spread(storage) ? copies_of(storage).present : Stretches{storage.held()};
}

void share_changes(Storage& storage, const Bytes& before, std::size_t grain) {
    const Elements elements(storage);
    const Stretches exposed = exposed_part(storage);
    const Bytes after = elements.download(exposed);
    const auto size = static_cast<Index>(elements.size);
    std::vector<Bytes> changes(is_spread(storage) ? world().size() : 1);
    std::size_t done = 0;
    for (std::size_t keeper = 0; keeper < changes.size(); ++keeper) {
        for (const Stretch& each : within(exposed, kept_by(storage, static_cast<int>(keeper)))) {
            add_changes(changes[keeper], each.first * size, &before[done], &after[done],
                        elements.bytes_in(each.count), grain);
            done += elements.bytes_in(each.count);
        }
    }
    changes = is_spread(storage) ? world().deal(changes) : world().gather(changes[0]);

    Stretch changed;
    for_each_change(changes, [&](const Stretch& place, const std::byte* /*bytes*/) {
        changed = hull_of(changed, place);
    });
    const Elements as_bytes(elements.buffer, elements.first * size, 1);
    Bytes patched = as_bytes.download({changed});
    for_each_change(changes, [&](const Stretch& place, const std::byte* bytes) {
        std::memcpy(&patched[place.first - changed.first], bytes, place.count);
    });
    as_bytes.upload({changed}, patched.data());
    storage.adopt(elements.buffer);
}

} // namespace freshet::mpi
