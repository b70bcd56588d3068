#include "explain/formats.h"
#include "support/json.h"

namespace freshet::explain {
namespace {

Json place(const Sources& sources, Location at) {
    return at.file < 0 ? Json() : Json{{"file", at.file}, {"line", sources.line_of(at)}};
}

Json describe(const Sweep& sweep) {
    Json reduction;
    if (const auto& own = sweep.reduction)
        reduction = {{"kernel", own->kernel},
                     {"is_example", own->is_example},
                     {"cpu", own->on_cpu},
                     {"gpu", own->on_gpu}};
    Json lanes;
    if (const auto& own = sweep.lanes)
        lanes = {
            {"count", own->count}, {"gathered", own->gathered}, {"why_scalar", own->why_scalar}};
    return {{"kernel", sweep.kernel},
            {"calls", sweep.calls},
            {"stores", sweep.stores},
            {"why_stored", sweep.why_stored},
            {"specialised", sweep.specialised},
            {"never_stores", sweep.never_stores},
            {"recomputes", sweep.recomputes},
            {"conditions", sweep.conditions},
            {"bytes", sweep.bytes},
            {"unfused_bytes", sweep.unfused_bytes},
            {"operations", sweep.operations},
            {"has_open_loop", sweep.has_open_loop},
            {"intensity",
             sweep.bytes > 0 ? Json(static_cast<double>(sweep.operations) / sweep.bytes) : Json()},
            {"lanes", lanes},
            {"reduction", reduction},
            {"exchanges", sweep.exchanges},
            {"all_to_all", sweep.all_to_all}};
}

Json describe(const Call& call, const Sources& sources) {
    const Range& range = call.definition;
    Json definition = place(sources, range.start());
    if (range.file >= 0) definition["last_line"] = sources[range.file].line_of(range.end - 1);
    return {{"name", call.name},        {"kind", call.kind},   {"at", place(sources, call.at)},
            {"definition", definition}, {"reads", call.reads}, {"writes", call.writes}};
}

template <typename Items, typename Describe>
Json each_of(const Items& items, const Describe& describe) {
    Json all = Json::array();
    for (const auto& item : items) all.push_back(describe(item));
    return all;
}

Json describe(const HostFunction& function) {
    const auto refusal = [](const Refusal& each) -> Json {
        return {{"earlier", each.earlier},
                {"later", each.later},
                {"cause", each.cause},
                {"edit", each.edit}};
    };
    return {{"name", function.name},
            {"notes", function.notes},
            {"sweeps", each_of(function.sweeps, [](const Sweep& each) { return describe(each); })},
            {"refusals", each_of(function.refusals, refusal)}};
}

} // namespace

std::string as_json(const Explained& explained, bool has_texts) {
    const Sources& sources = explained.sources;
    const Report& report = explained.report;
    Json files = Json::array();
    for (int file = 0; file < sources.size(); ++file) {
        files.push_back({{"name", sources[file].path().filename().string()}});
        if (has_texts) files.back()["text"] = sources[file].text();
    }
    const auto edge = [](const Edge& each) -> Json {
        return {{"from", each.from},
                {"to", each.to},
                {"stream", each.stream},
                {"is_gathered", each.is_gathered}};
    };
    const auto remark = [&](const Remark& each) -> Json {
        return {{"kind", each.kind},
                {"at", place(sources, each.at)},
                {"kernel", each.kernel},
                {"text", each.text}};
    };
    Json all{
        {"format", "freshet-explanation"},
        {"version", 1},
        {"files", files},
        {"calls", each_of(report.calls, [&](const Call& each) { return describe(each, sources); })},
        {"edges", each_of(report.edges, edge)},
        {"functions",
         each_of(report.functions, [](const HostFunction& each) { return describe(each); })},
        {"remarks", each_of(report.remarks, remark)},
        {"notes", report.notes}};
    if (!has_texts) return json_text(all, 2) + '\n';
    all["generated"] = each_of(explained.listings, [&](const auto& file) -> Json {
        return {{"name", file.first},
                {"text", file.second.text},
                {"origins",
                 each_of(file.second.origins(), [&](Location at) { return place(sources, at); })}};
    });
    return json_text(all);
}

} // namespace freshet::explain
