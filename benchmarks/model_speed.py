"""Seconds for an epoch of GCN, GIN, GAT and SchNet, beside PyG's at the same sizes."""

import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import MOLWEAVE, ROOT, THREADS, fastest, peers, print_table, run, shared


def every_nth_frame(source: Path, step: int, destination: Path) -> Path:
    with gzip.open(source, "rt") as frames, destination.open("w") as kept:
        for number, count in enumerate(frames):
            lines = [count] + [next(frames) for _ in range(int(count) + 1)]
            if number % step == 0:
                kept.writelines(lines)
    return destination


def compare(model: str, data: Path, target: str, work: Path) -> list[object]:
    features = "geometry" if model == "schnet" else "graph"
    run([MOLWEAVE, "featurize", data, "-o", work / "graphs.npz", "--features", features])
    train = [MOLWEAVE, "train", data, "-o", work / "model.mw", "--model", model, "--threads"]
    train += [THREADS, "--target-columns", target, "--optimizer", "adam", "--split-sizes", 1, 0, 0]
    short, long = 1, 7  # Their difference leaves start-up and featurization out.
    ours = fastest({"short": [*train, "--epochs", short], "long": [*train, "--epochs", long]}, 2)
    seconds = (ours["long"].seconds - ours["short"].seconds) / (long - short)

    (work / "sizes.json").write_text(run([MOLWEAVE, "inspect", work / "model.mw", "--json"]).output)
    script = [peers() / "torch/bin/python", ROOT / "benchmarks/pyg_epoch.py"]
    theirs = float(run([*script, work / "graphs.npz", work / "sizes.json", THREADS]).output)
    return [model, f"{seconds:.3f}", f"{theirs:.3f}", f"{theirs / seconds:.1f}"]


def rows(work: Path) -> Iterator[list[object]]:
    for model in ("gcn", "gin", "gat"):
        yield compare(model, shared("data/splits/lipophilicity.csv"), "logD", work)
    sample = every_nth_frame(shared("data/quantum/qm9.xyz.gz"), 40, work / "qm9.xyz")
    yield compare("schnet", sample, "u0_atom", work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Model", "molweave, s", "PyG, s", "Times faster"], rows(Path(folder)))
