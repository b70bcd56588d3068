#include "mpi/exchange.h"

#include <algorithm>

namespace freshet::mpi {
namespace {

/// Null unless MPI can use the buffer itself.
void* in_place(const Elements& elements, const Stretches& which) {
    if (which.size() > 1 || !elements.buffer->device().shares_host_memory()) return nullptr;
    return static_cast<std::byte*>(elements.buffer->handle()) + elements.offset_of(which[0].first);
}

bool are_same(const Boxes& a, const Boxes& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), is_same);
}

bool reaches_outside(const Storage& storage, const Regions& regions) {
    for (int rank = 0; rank < world().size(); ++rank) {
        const Stretch kept = kept_by(storage, rank);
        if (!(hull_of(kept, hull_of(regions[rank])) == kept)) return true;
    }
    return false;
}

template <typename Write>
void store_by(const UntypedStream& stream, const Division& division, const Write& write) {
    Storage& storage = *stream.storage();
    const Regions written = regions_of(stream, division);
    const Boxes& own = written[world().rank()];
    open_window(storage, hull_of(own), count_of(foreign_part(storage, own)), is_whole(stream));
    const Elements elements(storage);
    write(elements, within(own, {0, storage.shape().count()}));
    Exchange exchange;
    exchange.write_back(storage, written);
    exchange.finish_if_under_way();
    storage.adopt(elements.buffer);
    note_written(storage);
}

} // namespace

void Exchange::send(int to, const Elements& from, const Stretches& which) {
    if (count_of(which) == 0) return;
    Parcel& parcel = parcels_.emplace_back(Parcel{from});
    const void* data = in_place(from, which);
    if (!data) parcel.bytes = from.download(which);
    world().send(to, data ? data : parcel.bytes.data(), from.bytes_in(count_of(which)));
}

void Exchange::receive(int from, const Elements& to, Stretches which) {
    if (count_of(which) == 0) return;
    Parcel& parcel = parcels_.emplace_back(Parcel{to});
    const std::size_t bytes = to.bytes_in(count_of(which));
    if (void* const data = in_place(to, which)) return world().receive(from, data, bytes);
    parcel.which = std::move(which);
    parcel.bytes.resize(bytes);
    world().receive(from, parcel.bytes.data(), bytes);
}

void Exchange::fetch(Storage& storage, const Regions& wanted) {
    constexpr std::size_t most_remembered = 4;
    if (!is_spread(storage) || !reaches_outside(storage, wanted)) return;
    Copies& copies = copies_of(storage);
    for (const Regions& earlier : copies.fetched) {
        if (std::equal(earlier.begin(), earlier.end(), wanted.begin(), are_same)) return;
    }
    if (copies.fetched.size() == most_remembered) copies.fetched.erase(copies.fetched.begin());
    copies.fetched.push_back(wanted);
    is_under_way_ = true;
    const int self = world().rank();
    const Elements elements(storage);
    for (int other = 0; other < world().size(); ++other) {
        if (other == self) continue;
        receive(other, elements, within(wanted[self], kept_by(storage, other)));
        send(other, elements, within(wanted[other], kept_by(storage, self)));
    }
    copies.present = united(copies.present, foreign_part(storage, wanted[self]));
}

void Exchange::write_back(Storage& storage, const Regions& written) {
    const bool is_everywhere = std::all_of(written.begin(), written.end(), [&](const Boxes& each) {
        return are_same(each, written[0]);
    });
    if (is_everywhere || (is_spread(storage) && !reaches_outside(storage, written))) return;
    is_under_way_ = true;
    const int self = world().rank();
    const Elements elements(storage);
    for (int other = 0; other < world().size(); ++other) {
        if (other == self) continue;
        receive(other, elements, within(written[other], kept_by(storage, self)));
        send(other, elements, within(written[self], kept_by(storage, other)));
    }
    if (!storage.has_home()) return;
    // A copy of the caller's memory lasts no longer than its last user.
    finish();
    storage.adopt(elements.buffer);
}

void Exchange::finish() {
    world().wait();
    for (const Parcel& parcel : parcels_) parcel.place.upload(parcel.which, parcel.bytes.data());
    parcels_.clear();
    is_under_way_ = false;
}

Stretch hull_of(const Boxes& boxes) {
    Stretch hull;
    for (const Box& box : boxes) hull = hull_of(hull, freshet::hull_of(box));
    return hull;
}

Stretches foreign_part(const Storage& storage, const Boxes& boxes) {
    const Stretch kept = kept_by(storage, world().rank());
    return united(within(boxes, {0, kept.first}),
                  within(boxes, {kept.end(), storage.shape().count() - kept.end()}));
}

Regions regions_of(const UntypedStream& stream, const Division& division) {
    Regions regions(world().size());
    for (int rank = 0; rank < world().size(); ++rank)
        regions[rank] = {in_storage(stream, division.part(rank))};
    return regions;
}

UntypedStream take_part(const UntypedStream& stream, const Division& division) {
    Storage& storage = *stream.storage();
    const Regions wanted = regions_of(stream, division);
    const Boxes& own = wanted[world().rank()];
    open_window(storage, hull_of(own), count_of(foreign_part(storage, own)));
    Exchange exchange;
    exchange.fetch(storage, wanted);
    exchange.finish_if_under_way();
    UntypedStream part(Shape(count_of(own[0])), stream.element_size());
    part.storage()->adopt(part.storage()->space(current_device()));
    const Elements from(storage);
    Elements to(*part.storage());
    Index done = 0;
    for (const Stretch& each : within(own, {0, storage.shape().count()})) {
        to.first = each.first - done;
        from.copy_to(to, {each});
        done += each.count;
    }
    return part;
}

void store_part(const UntypedStream& stream, const Division& division, const BufferPtr& values) {
    store_by(stream, division, [&](const Elements& to, const Stretches& which) {
        Index done = 0;
        for (const Stretch& each : which) {
            Elements(values, each.first - done, to.size).copy_to(to, {each});
            done += each.count;
        }
    });
}

void store_part(const UntypedStream& stream, const Division& division, const void* values) {
    store_by(stream, division,
             [&](const Elements& to, const Stretches& which) { to.upload(which, values); });
}

} // namespace freshet::mpi
