#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_OMP

#include "by_thrust.h"
#include "trials.h"

#include <thrust/system/omp/execution_policy.h>

namespace benchmark::workloads {

Code thrust_code(Workload workload) {
    if (workload == Workload::matrix_product) return {};
    return [workload](const Arrays& in) {
        const float value = run_by_thrust(thrust::omp::par, workload, in);
        if (float* place = place_of_value(workload, in)) *place = value;
    };
}

} // namespace benchmark::workloads
