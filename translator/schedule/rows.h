// A general entry walks its positions row by row, and each row in pieces: its interior, where
// several elements can go together, and single elements at its ends.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

using Places = std::function<Entry::Place(const Value& x)>;

/// How wide the inputs of an interior may be.
enum class Widths : std::uint8_t { full, mixed };

/// The row that `first` lies in, or `count` rows from there down. Its places refer to it.
class Row {
public:
    Row(const Entry& entry, ir::Writer& out, const Value& first, int count = 1,
        Widths widths = Widths::mixed);

    /// `down` is for one of several.
    [[nodiscard]] Entry::Place place(const Value& x, bool is_interior,
                                     const ir::Expr& down = nullptr) const;
    [[nodiscard]] Places inside() const {
        return [this](const Value& x) { return place(x, true); };
    }

private:
    const Entry* entry_;
    Value first_;
    Widths widths_;
    // By binding. For several rows, these are arrays.
    std::map<int, Value> starts_;
    std::map<int, Value> positions_; ///< in the inputs whose positions the kernel asks for
    std::map<int, Value> firsts_;    ///< of the inputs that may be one element wide
};

/// Whether the positions from `first` until x is `stop` all lie in the interior. Null for always.
ir::Expr is_all_inside(const Entry& entry, const Value& first, const Value& stop,
                       Widths widths = Widths::mixed);

using ElementWork = std::function<void(ir::Writer&, const Entry::Place&, const Value& x)>;

struct RowWork {
    /// For the elements from `x` up to `end`. There is at least one, and `x` must end as `end`.
    std::function<void(ir::Writer&, const Places&, const Value& x, const Value& end)> interior;
    ElementWork element;
    bool steps_x = true; ///< or else `interior` leaves it as it is at the row's end
};

/// The same work everywhere in a row that ends at `stop`, with a loop of this kind in its interior.
RowWork each_element(const Value& stop, ir::Loop::Kind kind, const ElementWork& work);

/// For the positions of one row from `first` until x is `stop`.
void walk_row(const Entry& entry, ir::Writer& out, const Value& first, const Value& stop,
              const RowWork& work);

/// The part of a row that lies in the interior.
struct InnerPart {
    InnerPart(const Entry& entry, ir::Writer& out, const Value& first, const Value& stop);

    /// Whether it holds the elements from `x` to `last`.
    [[nodiscard]] Value holds(const Value& x, const Value& last) const;

    ir::Expr begin; ///< null if the row has no left border
    Value end;
    bool is_everything;
};

/// The elements below `top`. Its places refer to it.
class Column {
public:
    Column(const Entry& entry, ir::Writer& out, const Value& top);

    /// Whether the rows of every stream are evenly spaced, as its places need. Null for always.
    static ir::Expr is_even(const Entry& entry);

    [[nodiscard]] Entry::Place place(const Value& row) const;

private:
    const Entry* entry_;
    Entry::Place top_;
    std::map<int, Value> steps_; ///< by binding
};

/// The position so many rows further on.
Value below(ir::Module& module, const Value& at, const Value& rows);
Value with_x(ir::Module& module, const Value& at, const Value& x);

void list_rows(Library& library);

} // namespace freshet::schedule
