#include "explain/formats.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace freshet::explain {
namespace {

std::string label(std::string text) {
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "\"", "\\\"");
    boost::replace_all(text, "&", "&amp;");
    return "label=\"" + boost::replace_all_copy(text, "\n", "\\n") + '"';
}

/// A call that is recomputed has a box in each sweep that does so.
class Drawing {
public:
    explicit Drawing(const Report& report) : report_(&report) {}

    void add_function(const HostFunction& function) {
        text +=
            fmt::format("  subgraph cluster_{} {{\n    {};\n", clusters_++, label(function.name));
        for (const Sweep& sweep : function.sweeps) {
            const int number = clusters_++;
            text += fmt::format("    subgraph cluster_{} {{\n      {}; style=\"rounded,filled\"; "
                                "fillcolor=\"#e3eefb\";\n",
                                number, label(fmt::format("{} bytes an element", sweep.bytes)));
            for (const int call : sweep.calls) {
                const Call& own = report_->calls[call];
                text += fmt::format("      {} [{}{}];\n", node(number, call),
                                    label(fmt::format("{}\n{}", own.name, own.place)),
                                    own.kind == "reduction" ? ", shape=invtrapezium" : "");
                homes_[call].push_back(number);
            }
            text += "    }\n";
        }
        for (const Refusal& each : function.refusals) {
            if (!homes_.contains(each.earlier) || !homes_.contains(each.later)) continue;
            text += fmt::format(
                "    {} -> {} [style=dotted, color=\"#b3261e\", arrowhead=none, tooltip={}];\n",
                node(homes_[each.earlier][0], each.earlier),
                node(homes_[each.later][0], each.later),
                label(each.cause).substr(std::string_view("label=").size()));
        }
        text += "  }\n";
    }

    void add_edge(const Edge& edge) {
        const std::vector<int>& sources = homes_[edge.from];
        for (const int home : homes_[edge.to]) {
            if (sources.empty()) return;
            const bool is_inside = std::ranges::count(sources, home) > 0;
            text +=
                fmt::format("  {} -> {} [{}{}];\n", node(is_inside ? home : sources[0], edge.from),
                            node(home, edge.to), label(' ' + edge.stream),
                            is_inside ? ", style=dashed" : ", penwidth=2");
        }
    }

    std::string text;

private:
    static std::string node(int sweep, int call) {
        return fmt::format("call_{}_in_{}", call, sweep);
    }

    const Report* report_;
    int clusters_ = 0;
    std::map<int, std::vector<int>> homes_;
};

} // namespace

std::string as_dot(const Report& report) {
    Drawing drawing(report);
    for (const HostFunction& function : report.functions) drawing.add_function(function);
    for (const Edge& edge : report.edges) drawing.add_edge(edge);
    return "digraph streams {\n  fontname=\"sans-serif\";\n  edge [fontname=\"sans-serif\"];\n"
           "  node [shape=box, style=filled, fillcolor=white, fontname=\"sans-serif\"];\n" +
           drawing.text + "}\n";
}

} // namespace freshet::explain
