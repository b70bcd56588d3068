#include "trials.h"

#include <cblas.h>

namespace benchmark::workloads {

Code blas_code(Workload workload) {
    if (workload == Workload::dot)
        return [](const Arrays& in) { *in.result = cblas_sdot(in.n, in.a, 1, in.b, 1); };
    if (workload == Workload::matrix_vector) {
        return [](const Arrays& in) {
            cblas_sgemv(CblasRowMajor, CblasNoTrans, in.n, in.n, 1, in.a, in.n, in.b, 1, 0,
                        in.result, 1);
        };
    }
    if (workload != Workload::matrix_product) return {};
    return [](const Arrays& in) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, in.n, in.n, in.n, 1, in.a, in.n,
                    in.b, in.n, 0, in.result, in.n);
    };
}

} // namespace benchmark::workloads
