#include "mpi/sweep.h"

#include "core/checking.h"
#include "core/pass.h"
#include "mpi/footprints.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <optional>

namespace freshet::mpi {
namespace {

bool is_worth_seeking(const Call& call, std::size_t argument) {
    static const Index most_copied = setting("FRESHET_MPI_COPY", Index{16} << 20U);
    const UntypedStream& stream = call.arguments[argument].stream();
    const Sharing* sharing = call.kernel.sharing;
    return sharing && sharing->scout && argument + call.operands < call.arguments.size() &&
           reaches_anywhere(call, argument) && is_whole(stream) &&
           stream.shape().count() * static_cast<Index>(stream.element_size()) > most_copied;
}

} // namespace

Division divide(const Call& call, const Box& box) {
    if (!call.kernel.sharing) return Division::everywhere(box);
    const Axis axis = split_axis(box.size);
    // Ranks share what they changed, and not by how much, so one alone must add to a scatter.
    if (call.kernel.sharing->adds_to_scatters) return Division::even(box, axis, box.size.*axis);
    if (const Index group = call.kernel.group_size; group > 0)
        return Division::even(box, axis, group / std::gcd(group, count_of(box) / box.size.*axis));
    for (const bool outputs : {true, false}) {
        for (const Argument& each : call.arguments) {
            if (each.is_swept() && each.is_output() == outputs &&
                each.stream().shape() == call.shape && is_spread(*each.stream().storage()))
                return Division::by_owner(box, each.stream());
        }
    }
    // Scatters that collide could leave ranks with different copies.
    const bool must_divide =
        std::any_of(call.arguments.begin(), call.arguments.end(), [](const Argument& each) {
            return each.access() == Argument::Access::scatter ||
                   (each.is_swept() && is_spread(*each.stream().storage()));
        });
    return must_divide || is_large(call.shape) ? Division::even(box, axis)
                                               : Division::everywhere(box);
}

SharedSweep::SharedSweep(Call call, const Division& division, const Division& results)
    : call_(std::move(call)), division_(division) {
    for (std::size_t at = 0; at < call_.arguments.size(); ++at) {
        if (has_elements(call_.arguments[at]))
            add_use(at, call_.arguments[at].is_on_results() ? results : division);
    }
    open_windows();
    for (const Use& use : uses_) halos_.fetch(*use.storage, use.read);
    if (!sought_.empty()) {
        halos_.finish_if_under_way();
        fetch_sought(call_, division_, sought_);
    }
    separate_inputs_from_outputs();
    for (Use& use : uses_) {
        if (use.grain == 0) continue;
        halos_.finish_if_under_way();
        use.before = Elements(*use.storage).download(exposed_part(*use.storage));
    }
}

void SharedSweep::add_use(std::size_t argument, const Division& division) {
    const Argument& own = call_.arguments[argument];
    Storage* const storage = own.stream().storage();
    auto use = std::find_if(uses_.begin(), uses_.end(),
                            [&](const Use& each) { return each.storage == storage; });
    if (use == uses_.end()) use = uses_.insert(use, Use{storage});
    use->is_written = use->is_written || own.is_written();
    if (own.is_written() && is_indexed(own) && !division.is_everywhere())
        use->grain = grain_of(call_, argument);
    if (!division.is_everywhere() && is_worth_seeking(call_, argument)) {
        use->is_sought = true;
        return sought_.push_back(argument);
    }
    const bool reads = own.access() != Argument::Access::write;
    use->is_replaced = use->is_replaced || (!reads && is_whole(own.stream()) &&
                                            count_of(division.whole()) ==
                                                Shape::of(1, division.whole().extent).count());
    for (int rank = 0; rank < world().size(); ++rank) {
        for (const Box& box : touched(call_, argument, division.part(rank))) {
            if (reads) use->read[rank].push_back(box);
            if (own.is_output()) use->written[rank].push_back(box);
        }
    }
}

void SharedSweep::open_windows() {
    for (Use& use : uses_) {
        const bool is_read =
            use.is_sought || std::any_of(use.read.begin(), use.read.end(),
                                         [](const Boxes& each) { return !each.empty(); });
        Boxes own = use.read[world().rank()];
        own.insert(own.end(), use.written[world().rank()].begin(),
                   use.written[world().rank()].end());
        open_window(*use.storage,
                    use.is_sought ? Stretch{0, use.storage->shape().count()} : hull_of(own),
                    count_of(foreign_part(*use.storage, own)), use.is_replaced && !is_read);
        overwrites_halos_ = overwrites_halos_ || (use.is_written && is_read && !use.is_replaced);
    }
}

void SharedSweep::separate_inputs_from_outputs() {
    std::vector<Argument>& all = call_.arguments;
    for (const Use& use : uses_) {
        Storage& storage = *use.storage;
        std::vector<Argument*> inputs;
        bool is_clobbered = false;
        for (Argument& input : all) {
            if (!has_elements(input) || input.is_written() || input.stream().storage() != &storage)
                continue;
            inputs.push_back(&input);
            is_clobbered =
                is_clobbered || std::any_of(all.begin(), all.end(), [&](const Argument& output) {
                    return has_elements(output) && output.is_written() && clobbers(output, input);
                });
        }
        overwrites_halos_ =
            overwrites_halos_ || (use.is_written && !inputs.empty() && !is_clobbered);
        if (!is_clobbered) continue;
        for (Argument* input : inputs) {
            const UntypedStream& stream = input->stream();
            *input = input->on(snapshots_.emplace_back(
                is_spread(storage) ? with_buffer(stream, Elements(storage).buffer)
                                   : copy_of(stream)));
        }
        if (!is_spread(storage)) continue;
        const bool keeps = std::any_of(all.begin(), all.end(),
                                       [&](const Argument& each) {
                                           return has_elements(each) &&
                                                  each.stream().storage() == &storage &&
                                                  each.access() != Argument::Access::write;
                                       }) ||
                           !use.is_replaced;
        if (keeps) halos_.finish_if_under_way();
        renew_window(storage,
                     keeps ? united({kept_by(storage, world().rank())}, copies_of(storage).present)
                           : Stretches());
    }
}

/// The positions that read nothing of another rank's, or none.
Box SharedSweep::interior() const {
    const Box part = division_.part(world().rank());
    const Axis axis = division_.axis();
    const Index margin = margin_along(call_, axis);
    const Index low = part.origin.*axis;
    const Index high = low + part.size.*axis;
    const auto is_own = [&](const Box& positions) {
        for (std::size_t at = 0; at < call_.arguments.size(); ++at) {
            const Argument& each = call_.arguments[at];
            if (!has_elements(each) || each.is_on_results()) continue;
            const Stretch kept = kept_by(*each.stream().storage(), world().rank());
            if (!(hull_of(kept, hull_of(touched(call_, at, positions))) == kept)) return false;
        }
        return true;
    };
    for (const auto& [top, bottom] :
         {std::pair(Index{0}, margin), std::pair(margin, Index{0}), std::pair(margin, margin)}) {
        const Box inner = layers(part, axis, low + top, high - bottom);
        if (is_own(inner)) return inner;
    }
    return layers(part, axis, low, low);
}

void SharedSweep::visit(bool may_cut, const std::function<void(const Box&)>& visit_part) {
    const Box part = division_.part(world().rank());
    const Axis axis = division_.axis();
    // Whether it is cut decides how a reduction groups its values, so that must not depend on
    // what happens to have been fetched before.
    const bool cuts = may_cut && !overwrites_halos_ && !division_.is_everywhere() &&
                      call_.kernel.group_size == 0 && !is_checked_build() &&
                      std::any_of(uses_.begin(), uses_.end(), [](const Use& use) {
                          return !foreign_part(*use.storage, use.read[world().rank()]).empty();
                      });
    const Box inner = cuts ? interior() : layers(part, axis, 0, 0);
    std::optional<OwnReports> reports;
    if (!division_.is_everywhere()) reports.emplace(printed_);
    if (count_of(inner) > 0) visit_part(inner);
    halos_.finish_if_under_way();
    const Index low = count_of(inner) > 0 ? inner.origin.*axis : 0;
    for (const Box& border :
         {layers(part, axis, 0, low), layers(part, axis, low + inner.size.*axis, INT64_MAX)}) {
        if (count_of(border) > 0) visit_part(border);
    }
}

void SharedSweep::finish() {
    Exchange results;
    for (const Use& use : uses_) {
        if (use.is_written) results.write_back(*use.storage, use.written);
    }
    results.finish_if_under_way();
    snapshots_.clear();
    for (const Use& use : uses_) {
        if (use.grain > 0) share_changes(*use.storage, use.before, use.grain);
        if (use.is_written) note_written(*use.storage);
    }
    if (!call_.kernel.program().checks()) return;
    for (const Bytes& text :
         world().gather(bytes_of(std::vector(printed_.begin(), printed_.end())))) {
        if (world().rank() == 0 && !text.empty()) std::fwrite(text.data(), 1, text.size(), stdout);
    }
}

} // namespace freshet::mpi
