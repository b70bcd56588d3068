#include "ir/interior.h"

#include "ir/indexing.h"
#include "ir/rewrite_reads.h"

#include <algorithm>

namespace freshet::ir {
namespace {

/// Takes the clamps off reads, and notes what must hold for that.
class Unclamper {
public:
    explicit Unclamper(const Function& kernel) : kernel_(&kernel) {}

    Expr change(const Expr& e, const OffsetWalker& walker) {
        return e->as<Gather>() ? gather(e, walker) : border(e, walker);
    }

    Interior finish(std::string function) && {
        needs_.function = std::move(function);
        for (const auto& each : margins_) needs_.margins.push_back(each.second);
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

    void require_inside(const Offset& x, int stream) {
        const Interior::Margin own{binding_of(stream), x.scale, x.low, x.high};
        Interior::Margin& all = margins_.try_emplace({stream, x.scale}, own).first->second;
        all.low = std::min(all.low, x.low);
        all.high = std::max(all.high, x.high);
        if (!x.is_narrow) return;
        const std::int64_t end = (std::int64_t{1} << 30U) / x.scale;
        needs_.end = std::min(needs_.end.value_or(end), end);
    }

    Expr gather(const Expr& e, const OffsetWalker& walker) {
        const Expr& first = e->operands[1];
        const auto stream = walker.stream_of(e->operands[0]);
        const auto x = first->type == point_type() ? std::nullopt : along_x(first, walker);
        if (!stream || !x || e->operands[0]->variable()->kind != Variable::Kind::gather) return e;
        require_inside(*x, *stream);
        std::vector<Expr> operands{e->operands[0], x->exact};
        for (int axis = 1; axis < first->type.width; ++axis) {
            const auto known = walker.of(first, axis);
            operands.push_back(known && !known->base ? known->exact : component(first, axis));
        }
        operands.insert(operands.end(), e->operands.begin() + 2, e->operands.end());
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
    std::map<std::pair<int, std::int64_t>, Interior::Margin> margins_; ///< by stream and scale
};

} // namespace

std::optional<Interior> interior_of(Module& module, const std::string& kernel) {
    if (module[kernel].group_size > 0) return {};
    Unclamper unclamper(module[kernel]);
    std::string copy = with_reads_rewritten(module, kernel,
                                            {"_interior", "The same, away from the ends of a row.",
                                             std::bind_front(&Unclamper::change, &unclamper)});
    if (copy == kernel) return {};
    return std::move(unclamper).finish(std::move(copy));
}

} // namespace freshet::ir
