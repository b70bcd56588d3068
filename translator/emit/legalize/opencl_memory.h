// What the loads and stores of lanes in OpenCL share. Each becomes a helper for its type and kind
// of memory, which works on scalars that are a step apart.
#pragma once

#include "emit/legalize/opencl_words.h"
#include "ir/lanes/leaves.h"

namespace freshet::emit::opencl {

Expr address(const Expr& place);
/// In scalars. Only a stream's vectors of three are not padded.
int spacing_of(const Expr& place, int width);
int spacing_of(const Expr& place);
/// A step from a component of one element to that of another, which the IR counts without padding.
Expr padded_step(const Expr& place, const Value& step);

/// Lane i takes the lane `source(i).second` of the part `source(i).first`.
Value shuffled(const std::vector<Expr>& parts,
               const std::function<std::pair<int, int>(int)>& source);

/// One word that takes a place.
class MemoryWord {
public:
    MemoryWord(ir::Module& kernels, const Expr& e);

protected:
    using Body = std::function<void(Writer&, Parameters)>;

    /// The scalars that stand in place of one component of flat vectors.
    struct FlatPart {
        Value first;
        Value count;
    };

    /// It takes the place's address, and then `others`.
    [[nodiscard]] Expr at_address(const std::string& name,
                                  const std::vector<std::string>& parameters,
                                  std::vector<Expr> others, const Body& body) const;

    [[nodiscard]] ir::Type scalars() const {
        return ir::lanes::stored_type(place, lanes).component();
    }
    [[nodiscard]] Value all() const { return ir::lanes::size(lanes); }
    [[nodiscard]] Value half() const { return ir::lanes::size(lanes / 2); }
    /// Of the `count` lanes that hold an element, those in one half.
    [[nodiscard]] Value count_in(int which, const Value& count) const;
    /// The first element of a half, if elements are `step` scalars apart.
    [[nodiscard]] Value start_of(int which, const Value& from, const Value& step) const;

    [[nodiscard]] Expr lane_word(Word kind, const ir::Type& type, std::vector<Expr> operands,
                                 int step = 1) const;
    /// This word for half as many lanes.
    [[nodiscard]] Expr for_half(std::vector<Expr> operands) const;

    /// vload16 and vstore16 are slower than a cast to such a type.
    void allow_unaligned(Writer& out) const;
    /// The sixteen scalars that start so many after a pointer.
    [[nodiscard]] Expr unaligned(std::string_view qualifier, const Value& pointer, int after) const;

    [[nodiscard]] std::vector<FlatPart> flat_parts(Writer& out, const Value& from,
                                                   const Value& vectors) const;

    /// For an array in lanes, in which each lane has an index of its own.
    [[nodiscard]] Expr own_step() const;
    [[nodiscard]] Value own_offsets(const Value& step, const Value& index) const;

    ir::Module* module;
    Expr word;
    Expr place;
    int word_step;
    int lanes;
};

/// Each is null for a word of another kind.
Expr load_word(ir::Module& module, const Expr& e);
Expr store_word(ir::Module& module, const Expr& e);

} // namespace freshet::emit::opencl
