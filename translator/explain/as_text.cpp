#include "explain/formats.h"

#include <fmt/format.h>

#include <set>

namespace freshet::explain {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> calls_text(const Report& report, const std::vector<int>& calls) {
    std::vector<std::string> texts;
    texts.reserve(calls.size());
    for (const int call : calls)
        texts.push_back(fmt::format("{} ({})", report.calls[call].name, report.calls[call].place));
    return texts;
}

std::string sweep_text(const Report& report, const Sweep& sweep) {
    const bool is_fused = sweep.calls.size() > 1;
    std::string text = fmt::format("  {}: {}\n", is_fused ? "fused" : "alone",
                                   fmt::join(calls_text(report, sweep.calls), " + "));
    const auto list = [&](std::string_view label, const std::vector<std::string>& items) {
        if (!items.empty()) text += fmt::format("    {}: {}\n", label, fmt::join(items, ", "));
    };
    if (is_fused || !sweep.specialised.empty()) list("kernel", {sweep.kernel});
    list("specialised for", sweep.specialised);
    list("stores", sweep.stores);
    for (const std::string& why : sweep.why_stored) text += "      " + why + '\n';
    list("never stores", sweep.never_stores);
    list("computes at each read", calls_text(report, sweep.recomputes));
    list(sweep.throws ? "throws unless" : "runs unfused unless", sweep.conditions);
    text += fmt::format("    moves: {} bytes an element{}\n", sweep.bytes,
                        is_fused ? fmt::format(", and {} unfused", sweep.unfused_bytes) : "");
    if (sweep.operations > 0 && sweep.bytes > 0) {
        text +=
            fmt::format("    computes: {} an element, {:.2f} for each byte{}\n",
                        counted(sweep.operations, "operation"),
                        static_cast<double>(sweep.operations) / sweep.bytes,
                        sweep.has_open_loop ? ", if each loop of unknown length turns once" : "");
    }
    if (const auto& lanes = sweep.lanes) {
        list("lanes on a CPU", {lanes->count == 0 ? "none, because " + lanes->why_scalar
                                                  : fmt::format("{} with AVX-512, {} with AVX2",
                                                                lanes->count, lanes->count / 2)});
        list("reads a lane at a time", lanes->gathered);
    }
    if (const auto& reduction = sweep.reduction) {
        text +=
            fmt::format("    passes{}: {} on a CPU, {} on a GPU\n",
                        reduction->is_example ? ", for example" : "",
                        fmt::join(reduction->on_cpu, " -> "), fmt::join(reduction->on_gpu, " -> "));
    }
    for (const std::string& each : sweep.exchanges) list("exchanges", {each});
    for (const std::string& each : sweep.all_to_all)
        list("warning", {"all-to-all traffic, because " + each});
    return text;
}

} // namespace

std::string as_text(const Report& report, const Sources& sources) {
    std::string text;
    if (report.functions.empty())
        text = "No statement is a kernel call, so there is nothing to fuse.\n";
    for (const HostFunction& function : report.functions) {
        std::set<int> calls;
        for (const Sweep& sweep : function.sweeps)
            calls.insert(sweep.calls.begin(), sweep.calls.end());
        text +=
            fmt::format("{}{}: {} in {}\n", text.empty() ? "" : "\n", function.name,
                        counted(calls.size(), "call"), counted(function.sweeps.size(), "sweep"));
        for (const std::string& note : function.notes) text += "  " + note + '\n';
        for (const Sweep& sweep : function.sweeps) text += sweep_text(report, sweep);
        for (const Refusal& each : function.refusals) {
            text += fmt::format("  apart: {}\n    because {}\n    edit: {}\n",
                                fmt::join(calls_text(report, {each.earlier, each.later}), " and "),
                                each.cause, each.edit);
        }
    }
    text += report.notes;
    if (!report.remarks.empty()) text += "\nRemarks\n";
    for (const Remark& each : report.remarks) {
        text += fmt::format("  {} ({}): {} [{}]\n", each.kernel, place_text(sources, each.at),
                            each.text, each.kind);
    }
    return text;
}

} // namespace freshet::explain
