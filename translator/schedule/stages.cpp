#include "schedule/stages.h"

#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "schedule/threads.h"
#include "support/ascii.h"

#include <algorithm>
#include <cctype>

namespace freshet::schedule {
namespace {

using CollectiveKind = ir::Collective::Kind;
using Method = Stages::Method;
using Algorithm = std::function<void(Entry&)>;

/// Ends the name of a scan's last stage. Oclgrind charges a kernel for the local memory of every
/// kernel whose name starts with its own.
constexpr const char* prefixes = "_prefixes";

/// A tile and a value for each thread fit in local memory.
Tiling tiling_for(const ir::Type& type) {
    Tiling tiling{largest_group, 15};
    while (tiling.group > 1 && tiling.group * (tiling.items + 1) * type.bytes() > local_bytes)
        (tiling.items > 1 ? tiling.items : tiling.group) /= 2;
    return tiling;
}

/// What is sorted: by a scatter, its bins with its values.
std::pair<ir::Type, ir::Type> sorted_types(const ir::Collective& collective) {
    if (collective.kind == CollectiveKind::sort) return {collective.index, collective.element};
    return {{ir::Scalar::u32},
            collective.kind == CollectiveKind::scatter ? collective.element
                                                       : ir::Type{ir::Scalar::i64}};
}

std::string sorter_for(const ir::Collective& collective, SorterNames& sorters) {
    const auto [key, value] = sorted_types(collective);
    const std::string types = name_of(key) + (value.is_void() ? "" : " " + name_of(value));
    std::string& name = sorters.by_types[types];
    if (!name.empty()) return name;
    name = "radix_sort";
    for (const unsigned char c : in_ascii(" " + types)) {
        if (std::isalnum(c) != 0 || name.back() != '_')
            name += std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
    }
    if (name.back() == '_') name.pop_back();
    while (!sorters.taken.insert(name).second) name += "_2";
    return name;
}

Method method_of(const ir::Collective& collective, const ir::Module& module) {
    if (collective.is_scan()) return Method::scan;
    if (collective.kind == CollectiveKind::filter) return Method::filter;
    if (collective.kind == CollectiveKind::push) return Method::cursors;
    if (collective.kind != CollectiveKind::scatter) return Method::sorting;
    if (collective.op.empty()) return Method::claims;
    const ir::Type& type = collective.element;
    const bool has_atomics =
        !plain_operation(module[collective.op]).empty() && type.is_whole() && type.bits() == 32;
    return has_atomics ? Method::atomics : Method::sorting;
}

class StageWriter {
public:
    StageWriter(ir::Module& module, const graph::Launch& launch, const Entries& entries,
                Machine machine)
        : module_(&module), launch_(&launch), entries_(&entries), machine_(machine),
          collective_(launch.collective.value()), is_cpu_(runs_tasks(machine)) {}

    void run() const {
        if (!collective_.is_built_in()) add_offsets();
        if (collective_.is_scan()) {
            add_scan();
        } else if (collective_.kind == CollectiveKind::filter) {
            add_survey("_counts", count_kept);
            add_sweep("", store_kept);
        } else if (collective_.kind == CollectiveKind::sort) {
            add_sorter();
        } else if (collective_.kind != CollectiveKind::push) {
            is_cpu_ ? add_indexed_on_cpu() : add_indexed_on_gpu();
        }
    }

private:
    void add_forms(const std::string& suffix, const Algorithm& algorithm,
                   const graph::Launch& launch, bool stores_outputs) const {
        for (const auto& [name, form] : {std::pair(entries_->dense, Entry::Form::dense),
                                         std::pair(entries_->general, Entry::Form::general)}) {
            if (name.empty()) continue;
            Entry entry(*module_, launch, *entries_, machine_, form, stores_outputs);
            algorithm(entry);
            entry.finish(name + suffix);
        }
    }

    /// One that visits the elements early, and stores none of the launch's outputs.
    void add_survey(const std::string& suffix, const Algorithm& algorithm) const {
        add_forms(suffix, algorithm, *launch_, false);
    }

    void add_sweep(const std::string& suffix, const Algorithm& algorithm) const {
        add_forms(suffix, algorithm, *launch_, true);
    }

    /// One that works on scratch memory alone.
    void add_helper(const std::string& name, const Algorithm& algorithm) const {
        if (module_->find(function_name(name, machine_))) return;
        const graph::Launch nothing;
        const Entries none;
        Entry entry(*module_, nothing, none, machine_, Entry::Form::dense);
        algorithm(entry);
        entry.finish(name);
    }

    [[nodiscard]] std::vector<std::pair<std::string, ScanStage>>
    scan_stages(const Tiling& tiling) const {
        if (machine_ == Machine::gpu_warps && tiling.group >= warp)
            return {{prefixes, ScanStage::single_pass}};
        return {{"_totals", ScanStage::totals}, {prefixes, ScanStage::after_totals}};
    }

    void add_scan() const {
        if (is_cpu_) {
            graph::Launch totals = *launch_;
            totals.reductions = {{collective_.op, launch_->port_of(ir::Handed::value), 0}};
            add_forms("_totals", reduce_on_cpu, totals, false);
            add_helper(entries_->general + "_carries",
                       [&](Entry& entry) { carry_totals(entry, collective_); });
            return add_sweep(prefixes, scan_on_cpu);
        }
        for (const auto& each : scan_stages(entries_->stages.tiling)) {
            add_forms(
                each.first, [&](Entry& entry) { scan_on_gpu(entry, each.second); }, *launch_,
                each.second != ScanStage::totals);
        }
    }

    void add_offsets() const {
        const std::string name = "scan_offsets";
        if (is_cpu_) return add_helper(name + prefixes, offsets_on_cpu);
        const Tiling& tiling = entries_->stages.offsets_tiling;
        for (const auto& each : scan_stages(tiling)) {
            add_helper(name + each.first,
                       [&](Entry& entry) { offsets_on_gpu(entry, each.second, tiling); });
        }
    }

    void add_sorter() const {
        const Stages& stages = entries_->stages;
        const auto types = sorted_types(collective_);
        add_offsets();
        add_helper(stages.sorter + "_counts",
                   [&](Entry& entry) { count_digits(entry, types.first, stages.tiling); });
        add_helper(stages.sorter + "_place", [&](Entry& entry) {
            place_by_digits(entry, types.first, types.second, stages.tiling);
        });
    }

    void add_indexed_on_cpu() const {
        if (collective_.kind == CollectiveKind::gather_op) return add_sweep("", gather_op_on_cpu);
        add_sweep("_tables", scatter_into_tables);
        add_sweep("_ranges", scatter_into_ranges);
        add_helper(entries_->general + "_merge",
                   [&](Entry& entry) { merge_tables(entry, collective_); });
    }

    void add_indexed_on_gpu() const {
        const Method method = entries_->stages.method;
        if (method == Method::atomics) return add_sweep("", scatter_by_atomics);
        if (method == Method::claims) {
            add_survey("_claims", claim_bins);
            return add_sweep("", store_claimed);
        }
        add_sorter();
        add_sweep("", write_pairs);
        add_helper(entries_->general + "_merge", [&](Entry& entry) {
            (collective_.kind == CollectiveKind::scatter ? fold_pairs : serve_pairs)(entry,
                                                                                     collective_);
        });
    }

    ir::Module* module_;
    const graph::Launch* launch_;
    const Entries* entries_;
    Machine machine_;
    ir::Collective collective_;
    bool is_cpu_;
};

} // namespace

Stages stages_of(const ir::Collective& collective, const ir::Module& module, SorterNames& sorters) {
    Stages stages{method_of(collective, module)};
    const bool holds_tiles = stages.method == Method::scan || stages.method == Method::filter;
    stages.tiling = tiling_for(holds_tiles ? collective.element : ir::int_type);
    if (stages.method == Method::sorting) stages.sorter = sorter_for(collective, sorters);
    if (stages.method == Method::sorting || !collective.is_built_in())
        stages.offsets_tiling = tiling_for(ir::index_type);
    return stages;
}

bool add_stages(ir::Module& module, const graph::Launch& launch, const Entries& entries,
                Machine machine) {
    StageWriter(module, launch, entries, machine).run();
    return entries.stages.method != Method::cursors;
}

} // namespace freshet::schedule
