#include "emit/host/rewrites.h"
#include "emit/names.h"
#include "emit/reserved.h"
#include "emit/text.h"
#include "frontend/host/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace freshet::emit {
namespace {

using graph::ArgumentOf;
using graph::HostValue;

class CallRewriter {
public:
    CallRewriter(const HostCode& code, Copies& copies)
        : code_(&code), nodes_(&code.graph.nodes), copies_(&copies),
          edits_(&copies.edits(host::none)), words_(code.input.tokens, false),
          texts_(nodes_->size()), pushed_in_place_(code.outline.pushed_parameters) {
        for (const Token& token : code.input.tokens) {
            if (token.is_word()) variables_.take(token.text);
        }
        for (const Expansion& macro : code.input.expansions) variables_.take(macro.name);
        for (const std::string& macro : edits_->macros().names()) variables_.take(macro);
        for (const stream::Instance& each : code.graph.program->instances) {
            for (const auto& name : each.names) variables_.take(name.second);
        }
    }

    std::vector<CallSite> run() {
        const host::Outline& outline = code_->outline;
        std::map<ArgumentOf, const HostValue*> captured;
        for (const graph::Sweep& sweep : code_->plan.sweeps) {
            for (std::size_t at = 0; at < sweep.arguments.size(); ++at) {
                if (!code_->plan.captured.contains(sweep.arguments[at])) continue;
                captured[sweep.arguments[at]] = &code_->plan.launchers[sweep.launcher].values[at];
            }
        }
        guard_windows();
        for (const auto& [argument, value] : captured) capture(argument, *value);
        for (const graph::Sweep& sweep : code_->plan.sweeps) {
            call(code_->plan.launchers[sweep.launcher], sweep.arguments, sweep.calls,
                 sweep.group.nodes.back());
        }
        for (const graph::Checkpoint& each : code_->plan.checkpoints)
            call(each.launcher, each.arguments, each.calls, each.after);
        release_inlined_streams();
        add_braces();
        for (int call = 0; call < std::ssize(texts_); ++call) {
            if (node(call).never_runs) continue;
            edits_of(call).replace(source(call).statement,
                                   fmt::format("{}", fmt::join(texts_[call], "\n")));
        }
        for (const host::Transfer& transfer : outline.transfers) {
            decay_first_row(transfer);
            const std::size_t first = transfer.statement.first;
            const std::string operation =
                code_->input.tokens[first].text +
                (transfer.stream == host::none ? "" : "_" + code_->graph.name(transfer.stream));
            edits_->insert_before(
                transfer.statement.end - 2,
                ", " + site(transfer.function, operation, {code_->input.tokens[first].location()}));
        }
        for (const std::size_t token : pushed_in_place_)
            edits_->replace({token, token + 1}, for_caller(token));
        std::ranges::stable_sort(sites_, {}, [](const CallSite& each) { return each.places[0]; });
        return std::move(sites_);
    }

private:
    [[nodiscard]] const graph::Node& node(int call) const { return (*nodes_)[call]; }
    [[nodiscard]] const host::Call& source(int call) const {
        return code_->outline.calls[node(call).call->source];
    }
    [[nodiscard]] TokenEdits& edits_of(int call) const {
        return copies_->edits(node(call).call->instance);
    }
    [[nodiscard]] const stream::Argument& argument(ArgumentOf of) const {
        return code_->graph.argument(of);
    }
    [[nodiscard]] host::Span tokens_of(ArgumentOf of) const {
        return source(of.call).arguments[of.number];
    }

    [[nodiscard]] std::string for_caller(std::size_t parameter) const {
        return "*freshet::ForCaller(" + edits_->spelling({parameter, parameter + 1}) + ")";
    }

    std::string with_callers(host::Span span) {
        const auto& all = code_->outline.pushed_parameters;
        std::string text;
        for (auto at = all.lower_bound(span.first); at != all.lower_bound(span.end); ++at) {
            pushed_in_place_.erase(*at);
            text += edits_->spelling({std::exchange(span.first, *at + 1), *at}) + for_caller(*at);
        }
        return text + edits_->spelling(span);
    }

    /// `grid[0]` and `*grid` are arrays to C++, but are written to mean where all the rows start.
    void decay_first_row(const host::Transfer& transfer) {
        const std::vector<Token>& tokens = code_->input.tokens;
        const std::size_t close = transfer.statement.end - 2;
        if (code_->unit.options->api != Api::native ||
            !host::is_among(tokens[transfer.statement.first].text, "streamRead streamWrite"))
            return;
        const host::Span memory = words_.split(words_.inside(transfer.statement.first + 1)).back();
        const bool is_first_row =
            tokens[close - 1].is("]") && tokens[close - 2].is("0") && tokens[close - 3].is("[");
        if (tokens[memory.first].is("&") || (!is_first_row && !tokens[memory.first].is("*")))
            return;
        edits_->insert_before(memory.first, "freshet::start_of(");
        edits_->insert_before(close, ")");
    }

    std::string spelling(ArgumentOf of, const HostValue& value) {
        if (const auto name = captured_.find(of); name != captured_.end()) return name->second;
        const host::Span span = tokens_of(of);
        if (code_->outline.has_pushed_parameter(span)) return with_callers(span);
        // A launcher takes any struct of the right layout, so it cannot tell which a list makes.
        const bool is_list = value.kind == HostValue::Kind::constant && value.type.record &&
                             code_->input.tokens[span.first].is("{");
        return (is_list ? users_type(value.type, code_->outline) : "") +
               edits_of(of.call).spelling(span);
    }

    /// Any conversion must be made where the call stood too.
    [[nodiscard]] std::string captured_type(ArgumentOf of, const HostValue& value) const {
        if (value.kind == HostValue::Kind::target || value.kind == HostValue::Kind::pushed)
            return "auto&&";
        const bool may_convert =
            value.kind == HostValue::Kind::constant
                ? !value.type.record || value.type.is_fixed()
                : !value.sizes.empty() ||
                      (!argument(of).is_sure_stream && code_->unit.options->api == Api::native);
        if (!may_convert) return "const auto";
        return "const " + value_type(value, host_type(value.type, code_->unit.space + "::"));
    }

    void capture(ArgumentOf of, const HostValue& value) {
        // A parameter stands for the same stream wherever it is read.
        if (code_->outline.has_pushed_parameter(tokens_of(of))) return;
        const std::string type = captured_type(of, value);
        const std::string name = variables_.claim(value.name, "argument");
        std::string text = spelling(of, value);
        if (const auto threats = code_->plan.preserved.find(of);
            threats != code_->plan.preserved.end()) {
            std::vector<std::string> names;
            for (const int stream : threats->second) names.push_back(code_->graph.name(stream));
            text = fmt::format("freshet::preserved({}, {{{}}})", text, fmt::join(names, ", "));
        }
        texts_[of.call].push_back(fmt::format("{} {} = {};", type, name, text));
        captured_[of] = name;
        declaring_.insert(of.call);
    }

    std::string site(int function, const std::string& operation, std::vector<Location> places) {
        sites_.push_back(
            {site_names_.claim(code_->graph.program->functions[function].name + "_" + operation),
             std::move(places)});
        return "br_line::" + sites_.back().name;
    }

    /// Broken to fit the indentation of the call that it replaces.
    [[nodiscard]] std::string folded(const std::string& text, int call) const {
        const Range at = edits_->range(source(call).statement.first);
        const std::string_view line = code_->sources[at.file].line_text(at.begin);
        return wrapped_within(line_width - std::min(line.find_first_not_of(" \t"), line_width / 2),
                              text);
    }

    /// Calls a launcher that stands for `calls`, at the place of call `place`.
    void call(const graph::Launcher& launcher, const std::vector<ArgumentOf>& arguments,
              std::span<const int> calls, int place) {
        std::string text = code_->launchers.name(launcher.name) + "(";
        for (std::size_t at = 0; at < launcher.values.size(); ++at) {
            const HostValue& value = launcher.values[at];
            if (!value.is_passed) continue;
            const bool has_storage =
                !code_->plan.shapes_only.contains(argument(arguments[at]).stream);
            text += spelling(arguments[at], value);
            text += value.kind == HostValue::Kind::shape && has_storage
                        ? "." + edits_->macros().shield("shape") + "(), "
                        : ", ";
        }
        std::vector<Location> places;
        for (const int each : launcher.takes_sites() ? calls : calls.first(1))
            places.push_back(node(each).call->at);
        text += site(node(calls[0]).function, launcher.name, std::move(places)) + ");";
        texts_[place].push_back(text.find('\n') == std::string::npos ? folded(text, place) : text);
    }

    /// A routine's own streams would have gone when it returned.
    void release_inlined_streams() {
        std::map<int, int> last_calls; // by stream
        for (const graph::Sweep& sweep : code_->plan.sweeps) {
            for (const ArgumentOf& of : sweep.arguments)
                last_calls[argument(of).stream] = sweep.group.nodes.back();
        }
        for (const auto& [number, call] : last_calls) {
            if (number == host::none || code_->plan.shapes_only.contains(number)) continue;
            const stream::Stream& stream = code_->graph.program->streams[number];
            if (stream.instance == host::none || stream.is_measured || stream.escapes ||
                stream.is_variable || stream.is_const)
                continue;
            const bool is_native = code_->unit.options->api == Api::native;
            texts_[call].push_back(fmt::format(
                fmt::runtime(is_native ? "{} = {{}};" : "{0} = decltype({0})();"), stream.name));
        }
    }

    /// The kernels hold a window's size, so the C++ compiler must agree on what its names mean.
    void guard_windows() {
        for (int number = 0; number < std::ssize(texts_); ++number) {
            const stream::Apply& call = *node(number).call;
            if (node(number).never_runs || !call.view || !call.view->makes_blocks()) continue;
            std::vector<int> values;
            for (std::size_t at = 0; at < call.view->sizes.size(); ++at) {
                const bool is_pair = !call.view->lows.empty();
                if (is_pair) values.push_back(call.view->lows[at]);
                values.push_back(call.view->sizes[at] + (is_pair ? values.back() - 1 : 0));
            }
            const std::vector<host::Span> given =
                words_.split(words_.inside(source(number).statement.first + 1));
            std::vector<std::string> tests;
            for (std::size_t at = 0; at < values.size(); ++at) {
                const std::string text =
                    edits_of(number).spelling(given[given.size() - values.size() + at]);
                const bool is_simple = text.find_first_of("&|^") == std::string::npos;
                const std::string test =
                    fmt::format("{} == {}", is_simple ? text : "(" + text + ")", values[at]);
                if (text != std::to_string(values[at]) && std::ranges::count(tests, test) == 0)
                    tests.push_back(test);
            }
            if (tests.empty()) continue;
            texts_[number].push_back(
                folded(fmt::format("static_assert({});", fmt::join(tests, " && ")), number));
            declaring_.insert(number);
        }
    }

    void add_braces() {
        for (int first = 0, end = 0; first < std::ssize(texts_); first = end) {
            end = first + 1;
            while (end < std::ssize(texts_) && !node(end).starts_run) ++end;
            const auto declaring = declaring_.lower_bound(first);
            if (!source(first).needs_braces || declaring == declaring_.end() || *declaring >= end)
                continue;
            texts_[first].insert(texts_[first].begin(), "{");
            texts_[end - 1].emplace_back("}");
        }
    }

    const HostCode* code_;
    const std::vector<graph::Node>* nodes_;
    Copies* copies_;
    TokenEdits* edits_; ///< of what is in no copy
    host::Tokens words_;
    std::vector<std::vector<std::string>> texts_; ///< the statements that each call becomes
    std::map<ArgumentOf, std::string> captured_;
    std::set<std::size_t> pushed_in_place_; ///< the parameters that no Call pushes to
    std::set<int> declaring_;               ///< the calls that have a declaration before them
    NamePool variables_{is_reserved_in_cpp};
    NamePool site_names_{is_reserved_in_cpp};
    std::vector<CallSite> sites_;
};

} // namespace

std::vector<CallSite> launch_kernels(const HostCode& code, Copies& copies) {
    for (const std::size_t word : code.outline.manipulators)
        copies.edits(host::none).replace({word, word + 1}, "std::fixed");
    return CallRewriter(code, copies).run();
}

} // namespace freshet::emit
