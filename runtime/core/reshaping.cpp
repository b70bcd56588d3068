#include "core/reshaping.h"

#include <algorithm>

namespace freshet {

void Reshaping::prepare(std::vector<Argument>& arguments, const Shape& swept) {
    for (Argument& output : arguments) {
        if (!output.is_output() || !output.stream().is_shapeless()) continue;
        const UntypedStream& stream = output.stream();
        // A reduction's target is an output of the work on its results, but keeps its shape.
        const Shape& usual = output.is_on_results() ? stream.shape() : swept;
        const Shape& shape = output.given_shape() ? *output.given_shape() : usual;
        auto change = std::find_if(changes_.begin(), changes_.end(), [&](const Change& each) {
            return each.latest == stream.latest_;
        });
        if (change == changes_.end()) {
            const bool keeps_storage = stream.storage() && stream.shape() == shape;
            UntypedStream next =
                keeps_storage ? stream.present() : UntypedStream(shape, stream.element_size());
            next.shape_ = shape; // which may have another rank
            change = changes_.insert(change, {stream.latest_, std::move(next)});
        }
        output = output.on(change->next);
    }
}

void Reshaping::commit() const {
    for (const Change& change : changes_) *change.latest = change.next;
}

} // namespace freshet
