#include "freshet/arguments.h"

namespace freshet {

CallersStream::CallersStream(UntypedStream& parameter)
    : parameter_(&parameter), before_(parameter) {
    if (!parameter.latest_ && !parameter.successor_) parameter.refusing_ = &parameter;
}

CallersStream::~CallersStream() {
    if (parameter_->storage() != before_.storage())
        (before_.latest_ ? *before_.latest_ : *before_.successor_) = parameter_->present();
    *parameter_ = before_;
}

} // namespace freshet
