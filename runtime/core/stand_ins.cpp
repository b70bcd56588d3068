#include "core/stand_ins.h"

#include "core/storage.h"
#include "core/sweep.h"

#include <algorithm>
#include <cstring>

namespace freshet {
namespace {

std::vector<std::byte> on_host(const UntypedStream& stream) {
    std::vector<std::byte> bytes(static_cast<std::size_t>(stream.shape().count()) *
                                 stream.element_size());
    count_wait();
    download(current_device(), stream, bytes.data());
    return bytes;
}

} // namespace

bool StandIns::are_needless(Takes takes, const drivers::Sweep& sweep,
                            const std::vector<Argument>& arguments) {
    if (takes == Takes::anything) return true;
    if (takes == Takes::dense) return sweep.is_dense && drivers::are_contiguous(sweep.box);
    const Shape whole = Shape::of(1, sweep.box.extent);
    return std::all_of(arguments.begin(), arguments.end(), [&](const Argument& each) {
        return !each.is_swept() || (is_whole(each.stream()) && each.stream().shape() == whole);
    });
}

template <typename Visit>
void StandIns::for_each_element(const UntypedStream& original, const Visit& visit) const {
    const Point& own = original.shape().extent();
    const std::size_t size = original.element_size();
    const Index length = count_in(block_);
    for (Index i = 0; i < count_in(box_.size); ++i) {
        Index block = i / length;
        Index within = i % length;
        Index offset = 0;
        Index stride = 1;
        for (const auto axis : axes) {
            const Index blocks = box_.size.*axis / block_.*axis;
            const Index at =
                box_.origin.*axis + (block % blocks * block_.*axis) + (within % block_.*axis);
            const Index swept = box_.extent.*axis;
            offset += (own.*axis == swept ? at : at * own.*axis / swept) * stride;
            stride *= own.*axis;
            block /= blocks;
            within /= block_.*axis;
        }
        visit(static_cast<std::size_t>(i) * size, static_cast<std::size_t>(offset) * size, size);
    }
}

StandIns::StandIns(Takes takes, drivers::Sweep& sweep, std::vector<Argument>& arguments)
    : box_(takes == Takes::dense ? sweep.swept : Box{{}, sweep.box.extent, sweep.box.extent}),
      block_(takes == Takes::dense ? sweep.box.size : sweep.box.extent) {
    sweep.is_dense = sweep.elements == count_in(box_.size);
    if (takes == Takes::dense) sweep.box = {{}, block_, box_.size};
    for (Argument& argument : arguments) {
        if (!argument.is_swept()) continue;
        const UntypedStream& original = argument.stream();
        const std::vector<std::byte> given = on_host(original);
        std::vector<std::byte> copied(static_cast<std::size_t>(count_in(box_.size)) *
                                      original.element_size());
        for_each_element(original, [&](std::size_t to, std::size_t from, std::size_t size) {
            std::memcpy(&copied[to], &given[from], size);
        });
        copies_.push_back({argument, {Shape::of(4, box_.size), original.element_size()}});
        upload(current_device(), copied.data(), copies_.back().stream);
        argument = argument.on(copies_.back().stream);
    }
}

void StandIns::copy_back() const {
    for (const auto& [original, copy] : copies_) {
        if (!original.is_written()) continue;
        const std::vector<std::byte> results = on_host(copy);
        std::vector<std::byte> all = on_host(original.stream());
        for_each_element(original.stream(),
                         [&](std::size_t from, std::size_t to, std::size_t size) {
                             std::memcpy(&all[to], &results[from], size);
                         });
        upload(current_device(), all.data(), original.stream());
    }
}

} // namespace freshet
