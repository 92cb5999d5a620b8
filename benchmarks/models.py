"""models.py [PART...]: each model's test error with its default settings, and its time.

The parts are graphs, qm7, qm9 and optimizers; by default all run.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import MOLWEAVE, THREADS, Command, Run, print_table, run, shared

Row = list[object]


def train(data: str, *settings: object) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        command: Command = [MOLWEAVE, "train", shared(data), "-o", Path(folder, "model.mw")]
        return run([*command, "--json", "--threads", THREADS, *settings])


def on_three_splits(name: str, *settings: object) -> Row:
    runs = [
        train(f"data/splits/{name}.csv", "--splits-column", f"split{number}", *settings)
        for number in range(3)
    ]
    rmse = statistics.mean(one.json()["test"]["rmse"] for one in runs)
    return [f"{rmse:.3f}", f"{statistics.mean(one.seconds for one in runs):.0f}"]


def graphs() -> None:
    print_table(
        ["Model", "ESOL RMSE", "Seconds", "Lipophilicity RMSE", "Seconds"],
        (
            [model]
            + on_three_splits("esol", "--model", model)
            + on_three_splits("lipophilicity", "--model", model)
            for model in ("weave", "gin", "gcn", "gat")
        ),
    )


def energies(name: str, target: str) -> None:
    def rows() -> Iterator[Row]:
        for model in ("dtnn", "schnet"):
            done = train(
                f"data/quantum/{name}.xyz.gz", "--model", model, "--target-columns", target
            )
            error = done.json()["test"]["mae"]
            yield [model, f"{error:.3f}", f"{done.seconds / 60:.1f}", f"{done.megabytes:.0f}"]

    print_table(["Model", f"{name} MAE, kcal/mol", "Minutes", "Peak MB"], rows())


def optimizers() -> None:
    """Each length is a run of its own, so that the learning rate always finishes its fall."""
    print_table(
        ["Epochs", "Adam RMSE", "Seconds", "Shampoo RMSE", "Seconds"],
        (
            [epochs]
            + on_three_splits("lipophilicity", "--epochs", epochs, "--optimizer", "adam")
            + on_three_splits("lipophilicity", "--epochs", epochs, "--optimizer", "shampoo")
            for epochs in (5, 15)
        ),
    )


PARTS = {
    "graphs": graphs,
    "qm7": lambda: energies("qm7", "ae_pbe0"),
    "qm9": lambda: energies("qm9", "u0_atom"),
    "optimizers": optimizers,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
