// A GPU thread takes several elements at once. It loads them all before it stores any, so that it
// waits for memory only once.
#pragma once

#include "schedule/rows.h"

namespace freshet::schedule {

/// Writes the work on one element.
using ItemWork = std::function<void(ir::Writer&, const Entry::Place&, const Entry::Diversions&)>;

/// The work of a map.
ItemWork just_compute(const Entry& entry);

/// Where a batch's outputs wait to be stored.
class HeldOutputs {
public:
    HeldOutputs(const Entry& entry, ir::Writer& out, int items);

    [[nodiscard]] Entry::Diversions at(const Value& item) const;
    /// `places` takes the number of an item.
    void store(ir::Writer& out, const Places& places) const;
    /// In a dense entry, from an element whose number is a multiple of the batch's size.
    void store_packs(ir::Writer& out, const Value& first) const;

private:
    const Entry* entry_;
    int items_;
    std::map<int, Value> arrays_; ///< by binding
};

/// For `items` neighbours in a dense entry, from a multiple of that.
void in_pack(const Entry& entry, ir::Writer& out, const Value& first, int items,
             const ItemWork& work);

/// Every `step`th position of a row, from `first` while x is below `stop`.
struct Run {
    Value first;
    Value stop;
    Value step;
    int items; ///< in a batch
};

/// For each, in order.
void along_row(const Entry& entry, ir::Writer& out, const Run& run, const ItemWork& work);
/// The same, for a run that is no longer than a batch.
void in_one_batch(const Entry& entry, ir::Writer& out, const Run& run, const ItemWork& work);

} // namespace freshet::schedule
