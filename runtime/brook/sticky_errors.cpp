#include "brook/detail/sticky.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace freshet::brook_support {
namespace {

/// One failure, shared by every stream that it reached.
class Report {
public:
    Report(brook::BRerror code, const char* text) : code_(code), text_(text) {}
    Report(const Report&) = delete;
    Report& operator=(const Report&) = delete;
    ~Report() {
        if (!was_seen_) std::fprintf(stderr, "%s\n", text_.c_str());
    }

    [[nodiscard]] brook::BRerror code() const { return code_; }
    const std::string& see() {
        was_seen_ = true;
        return text_;
    }

private:
    brook::BRerror code_;
    std::string text_;
    std::atomic<bool> was_seen_{false};
};

using Reports = std::vector<std::shared_ptr<Report>>;

/// A loop that fails every time must not fill the memory.
constexpr std::size_t most_reports = 16;

void keep(Reports& reports, const std::shared_ptr<Report>& report) {
    if (std::find(reports.begin(), reports.end(), report) != reports.end()) return;
    if (reports.size() < most_reports) {
        reports.push_back(report);
    } else {
        report->see();
    }
}

} // namespace

struct Errors::State {
    std::mutex mutex;
    Reports pending;
    Reports taken; ///< by the last call of take() that found any
    std::string log;
};

Errors::Errors() : state_(std::make_shared<State>()) {}

void Errors::add(brook::BRerror code, const char* text) const {
    const std::lock_guard lock(state_->mutex);
    keep(state_->pending, std::make_shared<Report>(code, text));
}

void Errors::inherit(const Errors& input) const {
    if (state_ == input.state_) return;
    const std::scoped_lock lock(state_->mutex, input.state_->mutex);
    for (const auto& report : input.state_->pending) keep(state_->pending, report);
}

bool Errors::are_pending() const {
    const std::lock_guard lock(state_->mutex);
    return !state_->pending.empty();
}

brook::BRerror Errors::take() const {
    const std::lock_guard lock(state_->mutex);
    if (state_->pending.empty()) return brook::BR_NO_ERROR;
    state_->taken = std::exchange(state_->pending, {});
    for (const auto& report : state_->taken) report->see();
    return state_->taken.front()->code();
}

const char* Errors::log() const {
    const std::lock_guard lock(state_->mutex);
    state_->log.clear();
    for (const Reports* reports : {&state_->taken, &state_->pending}) {
        for (const auto& report : *reports) state_->log += report->see() + '\n';
    }
    return state_->log.c_str();
}

void Failures::raise() const {
    if (!texts.empty()) throw Failures(*this);
}

void fused_calls::fail_for_domain() {
    throw std::runtime_error("a kernel was given an execution domain in one file, but its next "
                             "call is fused in another. "
                             "Set the domain in the .br file that makes the call");
}

void pass_through_calls(std::initializer_list<const Errors*> arguments,
                        std::initializer_list<Flow> calls, const std::exception* failure) {
    const auto has_errors = [](const Errors* each) { return each && each->are_pending(); };
    if (!failure && std::none_of(arguments.begin(), arguments.end(), has_errors)) return;

    std::map<std::size_t, Errors> unstored;
    const auto errors_at = [&](std::size_t position) -> const Errors& {
        const Errors* own = position < arguments.size() ? arguments.begin()[position] : nullptr;
        return own ? *own : unstored[position];
    };
    const Errors of_all;
    std::vector<Errors> of_each(calls.size());
    if (const auto* some = dynamic_cast<const Failures*>(failure)) {
        for (const auto& [call, text] : some->texts)
            of_each[call].add(brook::BR_ERROR_KERNEL, text.c_str());
    } else if (failure) {
        of_all.add(brook::BR_ERROR_KERNEL, failure->what());
    }
    auto own = of_each.begin();
    for (const Flow& call : calls) {
        for (const std::size_t position : call.written) {
            const Errors& output = errors_at(position);
            for (const std::size_t input : call.taken) output.inherit(errors_at(input));
            for (const std::size_t other : call.written) output.inherit(errors_at(other));
            output.inherit(*own);
            output.inherit(of_all);
        }
        ++own;
    }
}

} // namespace freshet::brook_support
