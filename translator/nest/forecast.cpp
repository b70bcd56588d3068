#include "nest/forecast.h"

namespace freshet::nest {

Forecast Forecast::of_anything(bool has_one_result) {
    return {{has_one_result ? Case{} : Case{.results = {}}}};
}

Forecast Forecast::for_pass(const Nest& pass) const {
    Forecast own;
    for (Case each : cases) {
        if (!pass.reduces()) each.results = {1, 1, 1, 1};
        own.cases.insert(each);
    }
    return own;
}

} // namespace freshet::nest
