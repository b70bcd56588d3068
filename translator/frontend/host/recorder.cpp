#include "frontend/host/recorder.h"

#include <utility>

namespace freshet::host {

void Recorder::add(stream::Operation operation) {
    const stream::Opaque& code = pending;
    if (code.barrier || code.has_effects || code.uses.may_be_any || !code.uses.variables.empty() ||
        !code.declares.empty())
        open_.back().push_back({std::exchange(pending, {})});
    open_.back().push_back(std::move(operation));
}

void Recorder::close_loop() {
    if (depth() == 1) return; // An error in a lambda's head has lost it.
    stream::Block body = std::move(open_.back());
    open_.pop_back();
    if (!body.empty()) open_.back().push_back({stream::Repeat{std::move(body)}});
}

stream::Block Recorder::finish() {
    while (depth() > 1) close_loop();
    // A routine's last declarations matter to what follows a call of it.
    pending.barrier = {};
    if (!pending.declares.empty()) open_.back().push_back({std::exchange(pending, {})});
    return std::move(open_.back());
}

} // namespace freshet::host
