#include "ir/interior.h"

#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/rewrite_reads.h"

#include <algorithm>

namespace freshet::ir {
namespace {

/// Below this, no position that is kept in an int has wrapped.
constexpr std::int64_t end_of_ints = 1 << 30;

/// Takes the clamps off reads, and notes what must hold for that.
class Unclamper {
public:
    explicit Unclamper(const Function& kernel) : kernel_(&kernel) {}

    Expr change(const Expr& e, const OffsetWalker& walker) {
        return e->as<Gather>() ? gather(e, walker) : border(e, walker);
    }

    /// `(int)indexof(s).x` saturates, which would keep it from being a ramp in lanes.
    Expr without_saturation(const Expr& e, const OffsetWalker& walker) {
        if (!is_intrinsic(e, "min") || whole_value(e->operands[1]) != INT32_MAX) return e;
        const Expr& position = e->operands[0];
        const auto x = position->as<Member>() ? along_x(position, walker) : std::nullopt;
        if (!x || x->scale != 1 || x->high > 0 || x->has_terms() || x->assumed.count() > 0)
            return e;
        end_at(end_of_ints);
        return position;
    }

    Interior finish(Module& module, std::string function) && {
        for (const auto& each : margins_) needs_.margins.push_back(each.second);
        if (assumed_.most) end_at(*assumed_.most);
        for (const auto& [scale, constant, terms] : assumed_.bounds) {
            if (!terms.empty()) continue;
            if (scale > 0) needs_.begin = std::max(needs_.begin, (scale - 1 - constant) / scale);
            if (scale < 0) end_at((constant - scale) / -scale);
            needs_.may_be_little |= scale < 0;
        }
        needs_.stretch = stretch_of(module, *kernel_, function, assumed_);
        needs_.may_be_little |= !needs_.stretch.end.empty() || !needs_.stretch.begin.empty();
        needs_.function = std::move(function);
        return std::move(needs_);
    }

private:
    static std::optional<Offset> along_x(const Expr& e, const OffsetWalker& walker) {
        std::optional<Offset> x = walker.of(e);
        return x && x->base && x->axis == 0 ? x : std::nullopt;
    }

    /// Without the detour through an int, which might wrap for all that later passes know.
    static Expr with_exact_x(const Expr& at, const Offset& x) {
        if (!at->as<Construct>()) return at;
        std::vector<Expr> coordinates = at->operands;
        coordinates[0] = x.exact;
        return construct(at->type, std::move(coordinates));
    }

    [[nodiscard]] int binding_of(int stream) const { return kernel_->parameters[stream].bound(); }

    [[nodiscard]] Value extent_at(int stream) const {
        const Var& named = kernel_->parameters[stream].variable;
        return named->is_indexed_stream() ? extent_of(use(named)) : use(named);
    }

    void end_at(std::int64_t end) { needs_.end = std::min(needs_.end.value_or(end), end); }

    void require_inside(const Offset& x, int stream) {
        assumed_.add(x.assumed);
        assumed_.add({x.scale, x.low, x.low_terms});
        if (x.is_narrow) end_at(end_of_ints / x.scale);
        if (x.has_terms()) {
            return assumed_.add(
                {-x.scale, -1 - x.high, Terms(extent_at(stream).axis(0)).plus(x.high_terms, -1)});
        }
        const Interior::Margin own{binding_of(stream), x.scale, x.low, x.high};
        Interior::Margin& all = margins_.try_emplace({stream, x.scale}, own).first->second;
        all.low = std::min(all.low, x.low);
        all.high = std::max(all.high, x.high);
    }

    /// A real would be rounded again for each block of lanes. `extent` is the stream's, that way.
    Expr other_subscript(const Expr& e, int component, const Value& extent,
                         const OffsetWalker& walker) {
        const Known known = walker.of(e, component);
        // Nothing limits y as it does x, so a multiple of it might have wrapped.
        if (known && e->type.is_real() && known->scale <= 1) {
            assumed_.add(known->assumed);
            if (known->base && known->has_terms()) assumed_.add_term(extent);
            return known->exact;
        }
        const bool is_plain =
            e->type.is_vector() && known && !known->base && known->assumed.count() == 0;
        return is_plain ? known->exact : ir::component(e, component);
    }

    Expr gather(const Expr& e, const OffsetWalker& walker) {
        const Expr& first = e->operands[1];
        const auto stream = walker.stream_of(e->operands[0]);
        const auto x = first->type == point_type() ? std::nullopt : along_x(first, walker);
        if (!stream || !x || e->operands[0]->variable()->kind != Variable::Kind::gather) return e;
        require_inside(*x, *stream);
        // A stream's only row is often longer than floats can count.
        constexpr int longest_of_floats = 1 << 23;
        needs_.may_be_little |= e->operands[0]->variable()->dimensions.size() == 1 &&
                                x->assumed.most && *x->assumed.most <= longest_of_floats;
        std::vector<Expr> operands{e->operands[0], x->exact};
        const auto add = [&](const Expr& subscript, int component) {
            const Value extent = extent_at(*stream).axis(static_cast<int>(operands.size()) - 1);
            operands.push_back(other_subscript(subscript, component, extent, walker));
        };
        for (int axis = 1; axis < first->type.width; ++axis) add(first, axis);
        for (const Expr& each : std::span(e->operands).subspan(2)) add(each, 0);
        return make(Gather{true}, e->type, std::move(operands));
    }

    Expr border(const Expr& e, const OffsetWalker& walker) {
        const Indexing::Kind kind = e->as<Indexing>()->kind;
        const auto x = along_x(e->operands[0], walker);
        const auto own = walker.stream_of(e->operands[1]);
        const auto swept = walker.stream_of(e->operands.back());
        if (!x || !own || !swept) return e;
        if (kind != Indexing::Kind::resized) {
            require_inside(*x, *own);
            return make(Indexing{kind, true}, e->type,
                        {with_exact_x(e->operands[0], *x), e->operands[1]});
        }
        if (binding_of(*own) != binding_of(*swept))
            needs_.aligned.emplace(binding_of(*own), binding_of(*swept));
        // With no division in it, compilers hoist it out of the row's loop.
        return make(Indexing{Indexing::Kind::clamped, true}, e->type,
                    {e->operands[0], e->operands[1]});
    }

    const Function* kernel_;
    Interior needs_;
    Assumptions assumed_;
    std::map<std::pair<int, std::int64_t>, Interior::Margin> margins_; ///< by stream and scale
};

std::optional<Interior> unclamped(Module& module, const std::string& kernel, bool guesses) {
    if (module[kernel].group_size > 0) return {};
    Unclamper unclamper(module[kernel]);
    std::string copy =
        with_reads_rewritten(module, kernel,
                             {"_interior",
                              "The same, away from the ends of a row.",
                              std::bind_front(&Unclamper::change, &unclamper),
                              {},
                              guesses,
                              std::bind_front(&Unclamper::without_saturation, &unclamper)});
    if (copy == kernel) return {};
    return std::move(unclamper).finish(module, std::move(copy));
}

} // namespace

std::optional<Interior> interior_of(Module& module, const std::string& kernel) {
    return unclamped(module, kernel, false);
}

std::optional<Interior> guessed_interior_of(Module& module, const std::string& kernel) {
    return unclamped(module, kernel, true);
}

} // namespace freshet::ir
