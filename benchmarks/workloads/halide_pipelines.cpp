// usage: halide-pipelines OBJECT
// Compiles the workloads with Halide, each with a schedule written by hand. That is done ahead of
// time, since Halide's LLVM and an OpenCL driver's cannot share a process.
#include "problems.h"

#include <Halide.h>

namespace benchmark::workloads {
namespace {

using namespace Halide;

class Pipelines {
public:
    void add_all() {
        add_maps();
        add_sums();
        add_stencils();
        add_mandelbrot();
    }

    void write(const std::string& path) const {
        Module all = Halide::link_modules("workloads", modules_);
        all.compile({{OutputFileType::object, path}});
    }

private:
    /// All take the same arguments: three inputs of two dimensions, and n.
    void add(const std::string& name, const std::vector<Func>& outputs) {
        modules_.push_back(Pipeline(outputs).compile_to_module({a_, b_, c_, n_}, name, target_));
    }

    void along_line(const std::string& name, const Expr& value, int task) {
        Func result(name);
        result(x_) = value;
        const Var part;
        result.split(x_, part, x_, task).parallel(part).vectorize(x_, 2 * lanes_);
        add(name, {result});
    }

    static Expr normal_cdf(const Expr& d) {
        const Expr k = 1 / (1 + 0.2316419F * abs(d));
        const Expr series =
            k * (0.31938153F +
                 k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
        const Expr tail = 0.39894228F * exp(-0.5F * d * d) * series;
        return select(d > 0, 1 - tail, tail);
    }

    void add_maps() {
        const Expr a = a_(x_, 0);
        const Expr b = b_(x_, 0);
        const Expr years = c_(x_, 0);
        along_line("by_halide_chain", (1.5F * a + b) * a + 2, 16384);
        const Expr spread = volatility * sqrt(years);
        const Expr d1 = (log(a / b) + (rate + 0.5F * volatility * volatility) * years) / spread;
        along_line("by_halide_black_scholes",
                   a * normal_cdf(d1) - b * exp(-rate * years) * normal_cdf(d1 - spread), 2048);
    }

    /// Gives the sums of the lanes, which are worked out side by side.
    Func in_lanes(Func& sum, const RDom& along, int lanes) {
        const RVar outer;
        const RVar inner;
        const Var lane;
        Func sums = sum.update()
                        .split(along.x, outer, inner, lanes, TailStrategy::GuardWithIf)
                        .rfactor(inner, lane);
        sums.vectorize(lane).update().reorder(lane, outer).vectorize(lane);
        return sums;
    }

    void add_sums() {
        constexpr int span = 16384;
        RDom inside(0, span);
        inside.where(y_ * span + inside.x < n_);
        Func part;
        const Expr at = unsafe_promise_clamped(y_ * span + inside.x, 0, n_ - 1);
        part(y_) += a_(at, 0) * b_(at, 0);
        in_lanes(part, inside, 4 * lanes_).compute_at(part, y_);
        part.compute_root().update().parallel(y_, 16, TailStrategy::GuardWithIf);
        const RDom parts(0, (n_ + span - 1) / span);
        Func dot;
        dot(x_) = sum(part(parts));
        add("by_halide_dot", {dot});

        const RDom columns(0, n_);
        Func row;
        row(y_) += a_(columns, y_) * b_(columns, 0);
        Func product;
        product(y_) = row(y_);
        in_lanes(row, columns, 4 * lanes_).compute_at(product, y_);
        const Var rows;
        product.split(y_, rows, y_, 32).parallel(rows);
        row.compute_at(product, y_);
        add("by_halide_matrix_vector", {product});

        constexpr int band = 128;
        RDom down(0, 8, 0, band / 8);
        const Expr line = y_ * band + down.y * 8 + down.x;
        down.where(line < n_);
        Func banded;
        banded(x_, y_) += a_(x_, unsafe_promise_clamped(line, 0, n_ - 1));
        banded.compute_root()
            .vectorize(x_, lanes_)
            .update()
            .reorder(down.x, x_, down.y, y_)
            .vectorize(x_, 4 * lanes_, TailStrategy::GuardWithIf)
            .parallel(y_);
        const RDom bands(0, (n_ + band - 1) / band);
        Func sums;
        sums(x_) = sum(banded(x_, bands));
        sums.vectorize(x_, lanes_);
        add("by_halide_column_sums", {sums});
    }

    void add_stencils() {
        const Func image = BoundaryConditions::repeat_edge(a_);
        Func across;
        Func blur;
        across(x_, y_) = (image(x_ - 1, y_) + image(x_, y_) + image(x_ + 1, y_)) * third;
        blur(x_, y_) = (across(x_, y_ - 1) + across(x_, y_) + across(x_, y_ + 1)) * third;
        blur.vectorize(x_, lanes_).parallel(y_, 32);
        add("by_halide_blur", {blur});

        Func next;
        next(x_, y_) =
            0.25F * (image(x_, y_ - 1) + image(x_, y_ + 1) + image(x_ - 1, y_) + image(x_ + 1, y_));
        next.compute_root().vectorize(x_, lanes_).parallel(y_, 32);
        const RDom columns(0, n_);
        Func change;
        change(y_) = 0.0F;
        change(y_) = max(change(y_), abs(next(columns, y_) - a_(columns, y_)));
        in_lanes(change, columns, 4 * lanes_).compute_at(change, y_);
        change.compute_root().update().parallel(y_, 32, TailStrategy::GuardWithIf);
        const RDom rows(0, n_);
        Func residual;
        residual(x_) = maximum(change(rows));
        add("by_halide_jacobi", {next, residual});
    }

    /// Halide's loops cannot end early.
    void add_mandelbrot() {
        const Expr pixel = 3.0F / n_;
        const Expr cx = x_ * pixel - 2;
        const Expr cy = y_ * pixel - 1.5F;
        const RDom turn(0, most_turns);
        Func state;
        state(x_, y_) = Tuple(0.0F, 0.0F, 0);
        const Expr x = state(x_, y_)[0];
        const Expr y = state(x_, y_)[1];
        const Expr n = state(x_, y_)[2];
        state(x_, y_) = Tuple(x * x - y * y + cx, 2 * x * y + cy,
                              select(n == turn && x * x + y * y <= 4, n + 1, n));
        Func turns;
        turns(x_, y_) = cast<float>(state(x_, y_)[2]);
        turns.vectorize(x_, 4 * lanes_).parallel(y_, 8);
        state.compute_at(turns, x_).vectorize(x_).update().reorder(x_, turn).vectorize(x_);
        add("by_halide_mandelbrot", {turns});
    }

    Target target_ = get_host_target();
    int lanes_ = target_.natural_vector_size<float>();
    Var x_{"x"};
    Var y_{"y"};
    ImageParam a_{Float(32), 2, "a"};
    ImageParam b_{Float(32), 2, "b"};
    ImageParam c_{Float(32), 2, "c"};
    Param<int> n_{"n"};
    std::vector<Module> modules_;
};

} // namespace
} // namespace benchmark::workloads

int main(int argc, char** argv) try {
    if (argc != 2) return 2;
    benchmark::workloads::Pipelines pipelines;
    pipelines.add_all();
    pipelines.write(argv[1]);
} catch (const Halide::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
