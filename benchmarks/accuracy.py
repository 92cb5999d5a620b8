"""Test error of `--preset plain` on the fixed splits, beside Chemprop's recorded scores."""

import csv
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import MOLWEAVE, print_table, run, shared


def error_of(metric: str, score: float) -> float:
    return 1 - score if metric == "auc" else score


def our_score(name: str, split: str, metric: str, model: Path) -> float:
    data = shared(f"data/splits/{name}.csv")
    with data.open() as file:
        columns = next(csv.reader(file))
    targets = [column for column in columns[1:] if not column.startswith("split")]
    command = [MOLWEAVE, "train", data, "-o", model, "--preset", "plain", "--json"]
    trained = run([*command, "--splits-column", split, "--target-columns", *targets])
    return float(trained.json()["test"][metric])


def main() -> None:
    with shared("data/splits/peers.tsv").open() as file:
        records = [row for row in csv.DictReader(file, delimiter="\t") if row["peer"] == "chemprop"]
    errors: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for record in records:
            name, metric = record["set"], record["metric"]
            ours = our_score(name, record["split"], metric, Path(folder, "model.mw"))
            theirs = float(record["score"])
            errors[name, metric].append((error_of(metric, ours), error_of(metric, theirs)))

    rows, ratios = [], []
    for (name, metric), pairs in errors.items():
        ours, theirs = (statistics.mean(side) for side in zip(*pairs, strict=True))
        ratios.append(ours / theirs)
        kind = "1 - AUC" if metric == "auc" else "RMSE"
        rows.append([name, len(pairs), kind, f"{ours:.3f}", f"{theirs:.3f}", f"{ratios[-1]:.3f}"])
    rows.append(["geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.3f}"])
    print_table(["Set", "Splits", "Error", "molweave", "Chemprop", "Ratio"], rows)


if __name__ == "__main__":
    main()
