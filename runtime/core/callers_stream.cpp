#include "core/failure.h"
#include "freshet/arguments.h"

namespace freshet {

CallersStream::CallersStream(UntypedStream& parameter, const Site& site)
    : parameter_(&parameter), before_(parameter) {
    if (parameter.latest_ || parameter.successor_) return;
    throw Error(message("error", "push", site,
                        "the caller must pass a whole stream for a kernel to push to, and not a "
                        "domain or an empty handle"));
}

CallersStream::~CallersStream() {
    if (parameter_->storage() != before_.storage())
        (before_.latest_ ? *before_.latest_ : *before_.successor_) = parameter_->present();
    *parameter_ = before_;
}

} // namespace freshet
