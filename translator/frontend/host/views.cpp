// Streams of arrays, and the statements that make one stream a view of another.
#include "frontend/host/constants.h"
#include "frontend/host/walker.h"
#include "support/limits.h"

#include <algorithm>
#include <array>

namespace freshet::host {
namespace {

using ir::View;

constexpr std::array<std::string_view, 5> view_usages{
    "streamStencil(w, s, BOUNDS, low, high, ...), with a pair for each of up to 4 dimensions",
    "streamGroup(w, s, BOUNDS, size, ...), with a size for each of up to 4 dimensions",
    "streamFlatten(t, w)", "streamReshape(t, s, extent, ...), with up to 4 extents",
    "streamTranspose(t, s)"};

bool takes(View::Kind kind, std::size_t count) {
    switch (kind) {
    case View::Kind::stencil: return count >= 5 && count <= 11 && count % 2 == 1;
    case View::Kind::group: return count >= 4 && count <= 7;
    case View::Kind::reshape: return count >= 3 && count <= 6;
    default: return count == 2;
    }
}

View::Bounds bounds_named(const std::string& word, Location at) {
    constexpr std::array<std::string_view, 4> names{"STREAM_BOUNDS_CLAMP", "STREAM_BOUNDS_PERIODIC",
                                                    "STREAM_BOUNDS_ZERO", "STREAM_BOUNDS_HALO"};
    const auto* found = std::ranges::find(names, word);
    if (found == names.end())
        fail(at, "bad-view", "expected STREAM_BOUNDS_CLAMP, _PERIODIC, _ZERO or _HALO here");
    return static_cast<View::Bounds>(found - names.begin());
}

} // namespace

std::optional<ir::Type> Walker::element_of(const Declaration& declaration,
                                           const Declaration::Declarator& declarator) const {
    if (declarator.sizes.is_empty() || !declaration.element) return declaration.element;
    std::vector<int> sizes;
    for (const Span& text : declarator.each_size) {
        const auto size = constant_value(tokens_, text, scopes_);
        if (!size || *size < 1) {
            fail(tokens_[text.first].location(), "array-size",
                 "an array in a stream needs a constant size of at least 1");
        }
        sizes.push_back(*size);
    }
    if (sizes.size() > 4) {
        fail(tokens_[declarator.name].location(), "too-many-dimensions",
             "an array in a stream has at most 4 dimensions");
    }
    return ir::block_type(*declaration.element, std::move(sizes));
}

View Walker::view_of(View::Kind kind, const std::vector<Argument>& given, Location at) const {
    View view{kind};
    const auto place = [&](std::size_t which) {
        return tokens_[given[which].tokens.first].location();
    };
    const auto constant = [&](std::size_t which) {
        const auto value = constant_value(tokens_, given[which].tokens, scopes_);
        if (!value || *value < -limits::window_reach || *value > limits::window_reach) {
            fail(place(which), "bad-view", "{0} needs an integer constant here, from -{1} to {1}",
                 operation_of(view), limits::window_reach);
        }
        return *value;
    };
    if (view.makes_blocks()) view.bounds = bounds_named(tokens_.joined(given[2].tokens), place(2));
    for (std::size_t which = 3; view.makes_blocks() && which < given.size(); ++which) {
        const bool is_pair = kind == View::Kind::stencil;
        if (is_pair) view.lows.push_back(constant(which++));
        view.sizes.push_back(constant(which) - (is_pair ? view.lows.back() - 1 : 0));
        if (view.sizes.back() < 1) fail(place(which), "bad-view", "this window would hold nothing");
    }
    if (kind == View::Kind::reshape) view.sizes.resize(given.size() - 2);

    const auto element = [&](std::size_t which) { return element_of(given[which]); };
    // Only the stream of arrays says how large a flattened one's are.
    const std::size_t model = kind == View::Kind::flatten || element(1) ? 1 : 0;
    if (!element(model)) {
        fail(at, "bad-view", "{} needs {} whose declaration Freshet can see, outside a template",
             operation_of(view), model == 1 ? "a source" : "a stream");
    }
    view.element = *element(model);
    const bool holds_arrays = model == 0 ? view.makes_blocks() : kind == View::Kind::flatten;
    if (holds_arrays && !view.element.is_block()) {
        fail(place(model), "bad-view", "{} needs a stream of arrays here, as in 'float w<>[2][2]'",
             operation_of(view));
    }
    if (!holds_arrays && view.element.is_block() && view.makes_blocks())
        fail(place(model), "bad-view", "a window cannot hold arrays; flatten this stream first");
    if (!holds_arrays) return view;
    const ir::Field array = view.element.record->fields[0];
    view.element = array.type;
    if (kind == View::Kind::flatten) view.sizes = array.dimensions;
    return view;
}

bool Walker::view_call(Span statement, bool is_body) {
    const Token& name = tokens_[statement.first];
    const auto kind = ir::view_named(name.text);
    if (!kind || scopes_.find(name.text) || !can_be_moved(statement, statement.first + 1))
        return false;
    std::vector<Argument> given = arguments(statement.first + 1);
    if (!takes(*kind, given.size())) {
        fail(name.location(), "argument-count", "expected {}",
             view_usages.at(static_cast<std::size_t>(*kind)));
    }
    const View view = view_of(*kind, given, name.location());
    if (view.makes_blocks()) given.resize(2);
    add_call({ir::kernel_name(view), {}, {}, view}, std::move(given), statement, is_body);
    return true;
}

} // namespace freshet::host
