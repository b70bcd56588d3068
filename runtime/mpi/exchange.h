// Moves elements between ranks that both know which.
#pragma once

#include "mpi/windows.h"

#include <deque>

namespace freshet::mpi {

class Exchange {
public:
    // The elements must not change until it has finished.
    void send(int to, const Elements& from, const Stretches& which);
    void receive(int from, const Elements& to, Stretches which);

    /// Starts to bring each rank the copies that it lacks. Windows must have room for them.
    void fetch(Storage& storage, const Regions& wanted);
    /// Starts to bring what each rank has written to those who keep it.
    void write_back(Storage& storage, const Regions& written);

    /// Whether it has anything to do on some rank.
    [[nodiscard]] bool is_under_way() const { return is_under_way_; }
    /// Every rank calls it, if any has called send() or receive().
    void finish();
    void finish_if_under_way() {
        if (is_under_way_) finish();
    }

private:
    struct Parcel {
        Elements place;
        Stretches which = {}; ///< that have yet to be uploaded
        Bytes bytes = {};
    };

    std::deque<Parcel> parcels_;
    bool is_under_way_ = false;
};

/// From the first element of any of them to the last.
Stretch hull_of(const Boxes& boxes);
/// Those of the boxes' elements that this rank does not keep.
Stretches foreign_part(const Storage& storage, const Boxes& boxes);

/// Each rank's part of the stream, in its storage.
Regions regions_of(const UntypedStream& stream, const Division& division);

/// A stream of one dimension with this rank's part of another.
UntypedStream take_part(const UntypedStream& stream, const Division& division);
/// The reverse. The buffer has this rank's part, in row-major order.
void store_part(const UntypedStream& stream, const Division& division, const BufferPtr& values);
/// The same, from the host.
void store_part(const UntypedStream& stream, const Division& division, const void* values);

} // namespace freshet::mpi
