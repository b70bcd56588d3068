// A stream's name is a handle. What can be done through another handle limits what is known of it.
#include "stream/passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::stream {
namespace {

/// Gives each of the streams that are swapped with one another the worst properties of any.
void follow_swaps(Program& program) {
    std::map<int, std::vector<int>> partners;
    for_each<Swap>(program, [&](const Swap& swap) {
        partners[swap.first].push_back(swap.second);
        partners[swap.second].push_back(swap.first);
    });
    while (!partners.empty()) {
        std::vector<Stream*> members;
        for (std::vector<int> waiting{partners.begin()->first}; !waiting.empty();) {
            const auto node = partners.extract(waiting.back());
            waiting.pop_back();
            if (!node) continue;
            members.push_back(&program.streams[node.key()]);
            waiting.insert(waiting.end(), node.mapped().begin(), node.mapped().end());
        }
        const bool has_outsider = std::ranges::any_of(members, [](const Stream* stream) {
            return stream->may_be_rebound || stream->home != Stream::Home::local;
        });
        const bool share_shape = std::ranges::all_of(members, [&](const Stream* stream) {
            return stream->shape.key() == members[0]->shape.key();
        });
        const bool share_shaping = std::ranges::all_of(
            members, [&](const Stream* stream) { return stream->shaping == members[0]->shaping; });
        const bool share_rank = std::ranges::all_of(members, [&](const Stream* stream) {
            return stream->shape.rank() == members[0]->shape.rank();
        });
        for (Stream* stream : members) {
            if (!share_shaping) stream->shaping = Stream::Shaping::unknown;
            stream->escape("streamSwap hands its storage to another stream");
            stream->may_be_rebound = has_outsider;
            if (!share_shape) stream->shape.words.clear();
            if (!share_rank) stream->shape.extents.clear();
        }
    }
}

} // namespace

void follow_handles(Program& program) {
    for_each<Call>(program, [&](const Call& call) {
        for (const Call::Value& each : call.arguments) {
            if (each.argument.stream == none) continue;
            program.streams[each.argument.stream].escape(fmt::format(
                "line {} passes it to {}()", call.line, program.functions[call.function].name));
        }
    });
    follow_swaps(program);
    for (Stream& stream : program.streams) {
        if (!stream.may_be_rebound) continue;
        stream.shape.words.clear();
        stream.shaping = Stream::Shaping::unknown;
    }
}

} // namespace freshet::stream
