"""The segment, gather, scatter and stitch ops beside PyTorch, PyG, torch_scatter and TensorFlow."""

import statistics
from collections import defaultdict

from harness import BIN, THREADS, peers, print_table, run, shared

ROUNDS = 2  # Everyone gets their best, which takes some of the machine's noise out.


def main() -> None:
    program = [BIN / "primitive_times", THREADS]
    ours: dict[str, list[float]] = defaultdict(list)
    theirs: dict[str, list[tuple[float, str]]] = defaultdict(list)
    bandwidth = 0.0
    for _ in range(ROUNDS):
        traffic = run([*program, "--traffic"]).json()
        bandwidth = max(bandwidth, traffic["bandwidth"])
        for work, time in run(program).json().items():
            ours[work].append(time)
        for peer in ("torch", "tf"):
            script = [peers() / peer / "bin/python", shared("peers/primitives.py")]
            for work, calls in run([*script, peer, THREADS]).json().items():
                theirs[work] += [(time, call) for call, time in calls.items()]

    rows, ratios = [], []
    for work in sorted(ours):
        time, (peer_time, call) = min(ours[work]), min(theirs[work])
        ratios.append(peer_time / time)
        share = f"{traffic[work] / time / bandwidth:.0%}"
        rows.append([work, f"{time:.3g}", f"{peer_time:.3g}", call, f"{ratios[-1]:.1f}", share])
    print_table(
        ["Workload", "molweave, ms", "Peer, ms", "Fastest peer", "Ratio", "Of bandwidth"], rows
    )
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}.")
    print(f"A copy moves {bandwidth:.1f} GB/s.")


if __name__ == "__main__":
    main()
