"""The workloads of images.br, science.br and data.br in PyTorch, for by_torch.py to time.

They are a yardstick, so each takes the form that suits PyTorch rather than the Brook program's:
a library operator where there is one, and otherwise slices and elementwise arithmetic, which
Inductor fuses. They compile in the default mode, for fixed shapes, and a graph break is an error.
A simulation compiles one step and calls it in a loop. Nothing uses a matrix product or cuDNN, so
nothing is rounded to TF32. `iir` is absent, because PyTorch's only general scan is a prototype.

A workload takes its sizes, makes the inputs of harness.h on the device, and returns the work to
time. The work leaves its inputs unchanged, and returns what the Brook program reports, in order.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeAlias, TypeVar, cast

import torch  # type: ignore[import-not-found]
from torch.nn import functional  # type: ignore[import-not-found]

Tensor: TypeAlias = torch.Tensor
Work: TypeAlias = Callable[[], Sequence[Tensor]]
Function = TypeVar("Function", bound=Callable[..., object])

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def compiled(function: Function) -> Function:
    return cast(Function, torch.compile(function, dynamic=False, fullgraph=True))


def as_int32(value: int) -> int:
    """The signed integer with the same low 32 bits. PyTorch has little unsigned arithmetic."""
    return (value + 2**31) % 2**32 - 2**31


def uniform(shape: tuple[int, ...], seed: int, low: float, high: float) -> Tensor:
    """The numbers of `uniform` in harness.h. Each pass jumps as far ahead as there are states."""
    multiplier, increment = 1664525, 1013904223
    states = torch.empty(shape, dtype=torch.int32, device=DEVICE).flatten()
    states[0] = as_int32(seed * multiplier + increment)
    known = 1
    while known < len(states):
        count = min(known, len(states) - known)
        states[known : known + count] = states[:count] * multiplier + increment
        multiplier, increment = as_int32(multiplier**2), as_int32((multiplier + 1) * increment)
        known += count
    fractions = ((states >> 8) & 0xFFFFFF).float().div_(2**24).view(shape)
    return low + (torch.tensor(high) - torch.tensor(low)) * fractions


def neighbours(grid: Tensor, reach: int = 1) -> Callable[..., Tensor]:
    """Gives at(dy, dx) or at(dz, dy, dx): the grid shifted, clamped as a Brook gather is."""
    padded = functional.pad(grid[None], [reach] * (2 * grid.dim()), mode="replicate")[0]

    def at(*offsets: int) -> Tensor:
        window = padded
        for axis, offset in enumerate(offsets):
            window = window.narrow(axis, reach + offset, grid.shape[axis])
        return window

    return at


# Images


def harris(height: int, width: int) -> Work:
    def box(grid: Tensor) -> Tensor:
        at = neighbours(grid)
        return sum(at(dy, dx) for dy, dx in product((-1, 0, 1), repeat=2))

    @compiled
    def cornerness(image: Tensor) -> Tensor:
        at = neighbours(image)
        ix = (at(-1, 1) - at(-1, -1) + 2 * (at(0, 1) - at(0, -1)) + at(1, 1) - at(1, -1)) * 0.125
        iy = (at(1, -1) - at(-1, -1) + 2 * (at(1, 0) - at(-1, 0)) + at(1, 1) - at(-1, 1)) * 0.125
        xx, yy, xy = box(ix * ix), box(iy * iy), box(ix * iy)
        return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2

    image = uniform((height, width), 1, 0, 1)
    return lambda: [cornerness(image)]


def unsharp(height: int, width: int) -> Work:
    def blurred(colour: Tensor, axis: int) -> Tensor:
        length = colour.shape[axis]
        clamped = torch.arange(-2, length + 2, device=colour.device).clamp(0, length - 1)
        padded = colour.index_select(axis, clamped)
        a, b, c, d, e = (padded.narrow(axis, start, length) for start in range(5))
        return (a + 4 * b + 6 * c + 4 * d + e) * 0.0625

    @compiled
    def sharpened(image: Tensor) -> Tensor:
        colour = image.float()
        detail = colour - blurred(blurred(colour, 1), 0)
        return ((colour + 0.5 * detail).clamp(0, 255) + 0.5).byte()

    image = uniform((height, width, 3), 1, 0, 256).byte()
    return lambda: [sharpened(image)]


def conv7(height: int, width: int) -> Work:
    # conv2d is built for many channels, and would need a padded copy of the image.
    @compiled
    def convolved(image: Tensor, weights: Tensor) -> Tensor:
        at = neighbours(image, 3)
        return sum(weights[j, i] * at(j - 3, i - 3) for j, i in product(range(7), repeat=2))

    image, weights = uniform((height, width), 1, 0, 1), uniform((7, 7), 2, 0, 1)
    return lambda: [convolved(image, weights)]


# The usual network for the median of nine. It fuses, which torch.median does not.
MEDIAN_EXCHANGES = (
    *((1, 2), (4, 5), (7, 8), (0, 1), (3, 4), (6, 7), (1, 2), (4, 5), (7, 8), (0, 3)),
    *((5, 8), (4, 7), (3, 6), (1, 4), (2, 5), (4, 7), (4, 2), (6, 4), (4, 2)),
)


def median(height: int, width: int) -> Work:
    @compiled
    def filtered(image: Tensor) -> Tensor:
        at = neighbours(image)
        nine = [at(dy, dx) for dy, dx in product((-1, 0, 1), repeat=2)]
        for i, j in MEDIAN_EXCHANGES:
            nine[i], nine[j] = torch.minimum(nine[i], nine[j]), torch.maximum(nine[i], nine[j])
        return nine[4]

    image = uniform((height, width), 1, 0, 256).byte()
    return lambda: [filtered(image)]


def rotate(height: int, width: int) -> Work:
    @compiled
    def rotated(image: Tensor, cosine: float, sine: float) -> Tensor:
        dx = torch.arange(width, device=image.device) - 0.5 * width
        dy = torch.arange(height, device=image.device)[:, None] - 0.5 * height
        x, y = cosine * dx + sine * dy + 0.5 * width, cosine * dy - sine * dx + 0.5 * height
        left, top = x.floor(), y.floor()
        columns = [(left.int() + i).clamp(0, width - 1) for i in (0, 1)]
        rows = [(top.int() + i).clamp(0, height - 1) for i in (0, 1)]
        upper, lower = (image[r, columns[0]].lerp(image[r, columns[1]], x - left) for r in rows)
        return upper.lerp(lower, y - top)

    image = uniform((height, width), 1, 0, 1)
    return lambda: [rotated(image, 0.96, 0.28)]


def pyramid(height: int, width: int) -> Work:
    @compiled
    def level(image: Tensor) -> tuple[Tensor, Tensor]:
        padded = functional.pad(image[None], (1, 1, 1, 1), mode="replicate")[0]
        low = (padded[:-3:2] + 3 * (padded[1:-2:2] + padded[2:-1:2]) + padded[3::2]) * 0.125
        small = (low[:, :-3:2] + 3 * (low[:, 1:-2:2] + low[:, 2:-1:2]) + low[:, 3::2]) * 0.125
        smooth = functional.interpolate(small[None, None], scale_factor=2, mode="bilinear")[0, 0]
        return image - smooth, small

    image = uniform((height, width), 1, 0, 1)
    return lambda: level(image)


def transpose(height: int, width: int) -> Work:
    @compiled
    def turned(image: Tensor) -> Tensor:
        return image.t().contiguous()

    image = uniform((height, width), 1, 0, 1)
    return lambda: [turned(image)]


# Science


def heat3d(side: int, steps: int) -> Work:
    @compiled
    def step(grid: Tensor) -> Tensor:
        at = neighbours(grid)
        around = at(0, 0, -1) + at(0, 0, 1) + at(0, -1, 0) + at(0, 1, 0)
        return 0.25 * grid + 0.125 * (around + at(-1, 0, 0) + at(1, 0, 0))

    first = uniform((side, side, side), 1, 0, 1)

    def work() -> list[Tensor]:
        grid = first
        for _ in range(steps):
            grid = step(grid)
        return [grid]

    return work


def fdtd(height: int, width: int, steps: int) -> Work:
    @compiled
    def step(ex: Tensor, ey: Tensor, hz: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hz_at = neighbours(hz)
        ex, ey = ex - 0.5 * (hz - hz_at(0, -1)), ey - 0.5 * (hz - hz_at(-1, 0))
        return ex, ey, hz - 0.7 * (neighbours(ex)(0, 1) - ex + neighbours(ey)(1, 0) - ey)

    first = [uniform((height, width), seed, 0, 1) for seed in (1, 2, 3)]

    def work() -> list[Tensor]:
        ex, ey, hz = first
        for _ in range(steps):
            ex, ey, hz = step(ex, ey, hz)
        return [hz]

    return work


# The (dy, dx) of D2Q9's nine populations.
LATTICE_MOVES = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1))
LATTICE_WEIGHTS = (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)


def lbm(height: int, width: int, steps: int) -> Work:
    @compiled
    def step(planes: list[Tensor], omega: float) -> list[Tensor]:
        f = [plane.roll(move, (0, 1)) for plane, move in zip(planes, LATTICE_MOVES, strict=True)]
        density = sum(f)
        u = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density
        v = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density
        base = 1 - 1.5 * (u * u + v * v)
        speeds = (0, u, v, -u, -v, u + v, v - u, -u - v, u - v)
        return [
            own + omega * (weight * density * (base + along * (3 + 4.5 * along)) - own)
            for own, weight, along in zip(f, LATTICE_WEIGHTS, speeds, strict=True)
        ]

    first = [plane.clone() for plane in uniform((9, height, width), 1, 0.1, 0.12)]

    def work() -> list[Tensor]:
        planes = first
        for _ in range(steps):
            planes = step(planes, 1.2)
        return [planes[1], planes[6]]

    return work


def cg(side: int, steps: int) -> Work:
    @compiled
    def squared_norm(r: Tensor) -> Tensor:
        return (r * r).sum()

    # The scalars stay on the device, so that no step waits for it.
    @compiled
    def step(x: Tensor, r: Tensor, p: Tensor, rr: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        at = neighbours(p)
        ap = 4.05 * p - (at(0, -1) + at(0, 1) + at(-1, 0) + at(1, 0))
        alpha = rr / (p * ap).sum()
        r = r - alpha * ap
        next_rr = (r * r).sum()
        return x + alpha * p, r, r + next_rr / rr * p, next_rr

    b = uniform((side, side), 1, -1, 1)
    first = torch.zeros_like(b), b, b.clone()  # aliased arguments would compile a second step

    def work() -> list[Tensor]:
        x, r, p = first
        rr = squared_norm(r)
        for _ in range(steps):
            x, r, p, rr = step(x, r, p, rr)
        return [x]

    return work


def floyd(n: int) -> Work:
    @compiled
    def through(distances: Tensor, k: Tensor) -> Tensor:
        return torch.minimum(distances, distances[:, k] + distances[k])

    first = uniform((n, n), 1, 1, 1000).int()
    # An int would compile a step for each value, and Inductor would copy an unaligned view.
    vertices = [k.clone() for k in torch.arange(n, device=DEVICE).split(1)]

    def work() -> list[Tensor]:
        distances = first
        for k in vertices:
            distances = through(distances, k)
        return [distances]

    return work


def particles(n: int) -> Work:
    @compiled
    def step(position: Tensor, velocity: Tensor, dt: float) -> tuple[Tensor, Tensor]:
        r2 = (position * position).sum(1, keepdim=True) + 0.01
        velocity = 0.999 * velocity - position * (dt / (r2 * r2.sqrt()))
        position = position + dt * velocity
        bounces = (position < -0.9) & (torch.arange(3, device=position.device) == 1)
        return torch.where(bounces, -0.9, position), torch.where(bounces, -0.5 * velocity, velocity)

    position, velocity = uniform((n, 3), 1, -1, 1), uniform((n, 3), 2, -1, 1)
    return lambda: step(position, velocity, 0.01)


def fft(rows: int, points: int) -> Work:
    # One library call. Inductor generates no code for complex numbers.
    signal = torch.view_as_complex(uniform((rows, points, 2), 1, -1, 1))
    return lambda: [torch.view_as_real(torch.fft.fft(signal))]


# Data


def softmax(rows: int, n: int) -> Work:
    @compiled
    def of_rows(x: Tensor) -> Tensor:
        return torch.softmax(x, 1)

    x = uniform((rows, n), 1, -5, 5)
    return lambda: [of_rows(x)]


def layernorm(rows: int, n: int) -> Work:
    @compiled
    def normalised(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(x, (n,), gain, bias, eps=1e-5)

    x = uniform((rows, n), 1, -3, 5)
    gain, bias = uniform((n,), 2, 0.5, 1.5), uniform((n,), 3, -1, 1)
    return lambda: [normalised(x, gain, bias)]


def gelu(n: int) -> Work:
    @compiled
    def activated(x: Tensor) -> Tensor:
        return functional.gelu(x, approximate="tanh")

    x = uniform((n,), 1, -4, 4)
    return lambda: [activated(x)]


def kmeans(n: int, features: int, k: int) -> Work:
    # An unrolled sum can fuse with argmin. cdist or a second reduction would store n x k distances.
    @compiled
    def nearest(points: Tensor, centres: Tensor) -> Tensor:
        distances: Tensor = sum((points[:, f, None] - centres[:, f]) ** 2 for f in range(features))
        return distances.argmin(1).int()

    points, centres = uniform((n, features), 1, 0, 1), uniform((k, features), 2, 0, 1)
    return lambda: [nearest(points, centres)]


def spmv(n: int) -> Work:
    lengths = uniform((n,), 5, 4, 29).int()
    starts = functional.pad(lengths.cumsum(0), (1, 0)).int()
    rows = torch.repeat_interleave(lengths)
    columns = (rows + uniform((len(rows),), 6, 0, 4000).int() + n - 2000) % n
    values, x = uniform((len(rows),), 1, 0, 1), uniform((n,), 2, 0, 1)
    # A row's columns are unsorted and may repeat, which the product allows and the check does not.
    matrix = torch.sparse_csr_tensor(starts, columns, values, (n, n), check_invariants=False)
    # One library call. torch.compile does not trace sparse tensors.
    return lambda: [torch.mv(matrix, x)]


def montecarlo(n: int) -> Work:
    def unsigned_shift(bits: Tensor, count: Tensor) -> Tensor:
        return ((bits >> 1) & 0x7FFFFFFF) >> (count - 1)

    def hashed(bits: Tensor) -> Tensor:
        state = bits * 747796405 + as_int32(2891336453)
        word = (unsigned_shift(state, ((state >> 28) & 0xF) + 4) ^ state) * 277803737
        return ((word >> 22) & 0x3FF) ^ word

    @compiled
    def hits(seed: Tensor) -> Tensor:
        first = hashed(torch.arange(n, dtype=torch.int32, device=seed.device) + seed)
        x, y = (((bits >> 8) & 0xFFFFFF) * 2.0**-24 for bits in (first, hashed(first)))
        return (x * x + y * y < 1).sum(dtype=torch.int32)

    # A tensor, so that Inductor does not fold the hash into index arithmetic, which must not wrap.
    seed = torch.tensor(12345, dtype=torch.int32, device=DEVICE)
    return lambda: [hits(seed)]


def haversine(n: int) -> Work:
    @compiled
    def kilometres(lat1: Tensor, lon1: Tensor, lat2: Tensor, lon2: Tensor) -> Tensor:
        a, b = torch.sin(0.5 * (lat2 - lat1)), torch.sin(0.5 * (lon2 - lon1))
        return 12742 * torch.asin(torch.sqrt(a * a + lat1.cos() * lat2.cos() * b * b))

    lat1, lat2 = (uniform((n,), seed, -1.5, 1.5).double() for seed in (1, 3))
    lon1, lon2 = (uniform((n,), seed, -3, 3).double() for seed in (2, 4))
    return lambda: [kilometres(lat1, lon1, lat2, lon2)]


# Each workload, with the macro of harness.h that gives its sizes.
WORKLOADS: dict[str, tuple[Callable[..., Work], str]] = {
    "harris": (harris, "IMAGE"),
    "unsharp": (unsharp, "IMAGE"),
    "conv7": (conv7, "IMAGE"),
    "median": (median, "IMAGE"),
    "rotate": (rotate, "IMAGE"),
    "pyramid": (pyramid, "IMAGE"),
    "transpose": (transpose, "IMAGE"),
    "heat3d": (heat3d, "HEAT"),
    "fdtd": (fdtd, "FDTD"),
    "lbm": (lbm, "LBM"),
    "cg": (cg, "CG"),
    "floyd": (floyd, "FLOYD"),
    "particles": (particles, "PARTICLES"),
    "fft": (fft, "FFT"),
    "softmax": (softmax, "SOFTMAX"),
    "layernorm": (layernorm, "LAYERNORM"),
    "gelu": (gelu, "GELU"),
    "kmeans": (kmeans, "KMEANS"),
    "spmv": (spmv, "SPMV"),
    "montecarlo": (montecarlo, "DARTS"),
    "haversine": (haversine, "PLACES"),
}
