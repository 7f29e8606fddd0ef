"""The time of an iteration or a step on many GPUs, from times on one. docs/scaling.md explains each term."""

import math
from dataclasses import dataclass

MICROSECOND = 1e-6
SHORT_MESSAGE_BYTES = 16384  # Up to here NCCL takes its low-latency protocol.
REPEATED_NUMBERS = 4e6  # An algebraic level with no more is repeated on every rank.
EXCHANGES_IN_LEVEL = 8
# Of the algebraic levels on the Kershaw mesh. The last entry holds for all that follow.
NUMBERS_IN_ROW = [27, 49, 87, 143, 187]
FEWER_ROWS = [2.6, 2.9, 3.2, 3.7, 4.4]


@dataclass(frozen=True)
class Network:
    """In seconds and bytes. Latencies are NCCL's own estimates for a hop of a tree."""

    gpus_in_node: int = 8
    short_latency: float = 5 * MICROSECOND
    long_latency: float = 14 * MICROSECOND
    bandwidth: float = 50e9
    short_latency_in_node: float = 0.6 * MICROSECOND
    long_latency_in_node: float = 4 * MICROSECOND
    bandwidth_in_node: float = 450e9
    start_of_sum: float = 6.8 * MICROSECOND
    memory_bandwidth: float = 4e12

    def exchange(self, face_bytes: float, faces: int, gpus: int) -> float:
        """Faces travel side by side, and share the GPU's link."""
        is_short = face_bytes <= SHORT_MESSAGE_BYTES
        if gpus <= self.gpus_in_node:
            latency = self.short_latency_in_node if is_short else self.long_latency_in_node
            return latency + faces * face_bytes / self.bandwidth_in_node
        return (self.short_latency if is_short else self.long_latency) + faces * face_bytes / self.bandwidth

    def all_reduce(self, size: float, gpus: int) -> float:
        """Along a chain in each node and a tree between the nodes, up and down."""
        in_node = min(gpus, self.gpus_in_node)
        hops = (in_node - 1) * self.exchange(size, 0, in_node) + math.log2(gpus / in_node) * self.exchange(
            size, 0, gpus
        )
        return self.start_of_sum + 2 * hops + 2 * size / (self.bandwidth if gpus > in_node else self.bandwidth_in_node)


@dataclass(frozen=True)
class Sweeps:
    """Passes of a kernel over the mesh. Each has one exchange on the way in, and one on the way out."""

    degree: int
    count: int
    number_bytes: int


@dataclass(frozen=True)
class Workload:
    sweeps: list[Sweeps]
    sums: int
    has_algebraic_levels: bool = False


WORKLOADS = {
    "cg": Workload([Sweeps(7, 1, 8)], sums=2),
    # Ten applies and ten Schwarz solves on each level. A restriction and a prolongation have one exchange each.
    "multigrid": Workload([Sweeps(7, 1, 8), Sweeps(7, 20, 4), Sweeps(3, 21, 4), Sweeps(1, 1, 4)], 2, True),
    "wave": Workload([Sweeps(4, 1, 8)], sums=0),
}


@dataclass(frozen=True)
class OneGpu:
    """Seconds for an iteration or a step, without a halo and with the loopback transport."""

    elements: float
    alone: float
    looped: float


def halo_way(tiny: OneGpu) -> float:
    """From the multigrid solve on a mesh too small to hide anything: the launches in a sweep's halo."""
    return (tiny.looped - tiny.alone) / sum(sweeps.count for sweeps in WORKLOADS["multigrid"].sweeps)


def exposed_halos(workload: Workload, one: OneGpu, way: float, network: Network, gpus: int) -> dict[str, float]:
    """By degree, the time that the network adds to the halos' way beyond what the interior hides."""
    side = math.cbrt(one.elements)
    total_bytes = sum(sweeps.count * sweeps.degree**3 * sweeps.number_bytes for sweeps in workload.sweeps)
    terms: dict[str, float] = {}
    for sweeps in workload.sweeps:
        # Element kernels are taken to need half of the time, which they share by the bytes of their vectors.
        kernel = one.alone / 2 * sweeps.degree**3 * sweeps.number_bytes / total_bytes
        looped = way + kernel * (1 - (1 - 1 / side) ** 3)
        sent = looped + 2 * network.exchange((side * sweeps.degree) ** 2 * sweeps.number_bytes, 3, gpus)
        name = f"Halos of degree {sweeps.degree}"
        terms[name] = terms.get(name, 0) + sweeps.count * (max(kernel, sent) - max(kernel, looped))
    return terms


def algebraic_levels(one: OneGpu, way: float, network: Network, gpus: int) -> dict[str, float]:
    """A rank's share of the products is in the time on one GPU already. Nothing hides these levels' exchanges."""
    rows, level, shared = one.elements * gpus, 0, 0.0
    while (numbers := rows * NUMBERS_IN_ROW[level]) > REPEATED_NUMBERS:
        shared += EXCHANGES_IN_LEVEL * (way / 2 + network.exchange(4 * math.pow(rows / gpus, 2 / 3), 6, gpus))
        rows /= FEWER_ROWS[level]
        level = min(level + 1, len(FEWER_ROWS) - 1)
    # Each product reads a value and an index for each number, and the levels below double that.
    products = 2 * EXCHANGES_IN_LEVEL * 8 * numbers / network.memory_bandwidth
    return {
        "Shared algebraic levels": shared,
        "Repeated algebraic levels": network.all_reduce(4 * rows, gpus) + products,
    }


def terms_of(name: str, one: OneGpu, way: float, network: Network, gpus: int) -> dict[str, float]:
    workload = WORKLOADS[name]
    terms = {"One GPU without a halo": one.alone, "Sending to itself": one.looped - one.alone}
    terms |= exposed_halos(workload, one, way, network, gpus)
    if workload.has_algebraic_levels:
        terms |= algebraic_levels(one, way, network, gpus)
    return terms | {"Sums over all ranks": workload.sums * network.all_reduce(24, gpus)}
