#include "freshet/arguments.h"

namespace freshet {

CallersStream::CallersStream(UntypedStream& parameter)
    : parameter_(&parameter), before_(parameter) {
    if (!parameter.latest_ && !parameter.successor_) parameter.refusing_ = &parameter;
}

CallersStream::~CallersStream() {
    UntypedStream* const callers = before_.latest_ ? before_.latest_.get() : before_.successor_;
    if (callers && parameter_->storage() != before_.storage()) *callers = parameter_->present();
    *parameter_ = before_;
}

} // namespace freshet
