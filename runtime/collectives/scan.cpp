#include "collectives/prepared_call.h"

namespace freshet {

void run_scan(const Call& call) {
    const DomainScope everywhere({});
    const PreparedCall scan(call);
    if (!scan.is_empty()) scan.drive();
    scan.commit();
}

void launch_scan(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments) {
    launch_call(Operation::scan, {kernel, site, shape, arguments});
}

} // namespace freshet
