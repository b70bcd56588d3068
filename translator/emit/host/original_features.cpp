#include "emit/host/original_features.h"

#include "frontend/host/tokens.h"

namespace freshet::emit {

void refuse_graphics(const Preprocessed& input, const host::Outline& outline,
                     Diagnostics& diagnostics) {
    using host::is_among;
    const host::Tokens tokens(input.tokens, false);
    std::set<std::string> reported;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::string& word = tokens[at].text;
        if (!tokens[at].is_word()) continue;
        const bool is_brooks = tokens[at - 2].is("brook") && tokens[at - 1].is("::");
        const bool is_users = outline.types.contains(word) || outline.function_names.contains(word);
        const bool is_mask =
            ((is_brooks || (tokens[at + 1].is("::") && !is_users)) &&
             is_among(word, "write_mask write_query")) ||
            (tokens[at + 1].is("(") && !is_users &&
             is_among(word, "streamSetWriteMask streamEnableWriteMask streamDisableWriteMask "
                            "streamBeginWriteQuery streamEndWriteQuery"));
        const bool is_interop = (is_brooks && is_among(word, "bind unbind")) ||
                                (tokens[at - 1].is("->") &&
                                 is_among(word, "getIndexedFieldRenderData synchronizeRenderData"));
        if (!(is_mask || is_interop) || !reported.insert(word).second) continue;
        diagnostics.error(
            {tokens[at].location(), "needs-graphics",
             fmt::format("'{}' needs a graphics pipeline; {}", word,
                         is_mask ? "keep a mask in a stream, and count with a reduction"
                                 : "copy the stream to the host with streamWrite")});
    }
}

void report_scatter_ops(const host::Outline& outline, Api api, Diagnostics& diagnostics) {
    for (const Location at : outline.scatter_ops) {
        if (api == Api::native) {
            diagnostics.error(
                {at, "scatter-op",
                 "streamScatterOp does not scatter: BrookGPU's reads "
                 "source[index[i]] into destination[i]; to scatter, use "
                 "streamScatter, and to gather, streamGatherOp or a gather parameter"});
        } else {
            diagnostics.warn(at, "scatter-op-gathers",
                             "as in BrookGPU, streamScatterOp reads source[index[i]] into "
                             "destination[i]; to scatter, use streamScatter or an 'out float d[]' "
                             "parameter");
        }
    }
}

} // namespace freshet::emit
