"""speed.py [PART...]: prediction and training speed, beside Chemprop and RDKit's bare parse.

The parts are chemprop, parse, sharing and scale; by default all run. The first draws
docs/speed.svg. Inputs are prepared in build/benchmarks/data and kept.
"""

import csv
import gzip
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import BIN, MOLWEAVE, ROOT, THREADS, Command, fastest, peers, print_table, run, shared

WORK = ROOT / "build" / "benchmarks" / "data"
MODEL = WORK / "plain.mw"
CHEMPROP_SETTINGS = ["", "-n 2 -b 256", "-b 256"]

Row = list[object]


def written(name: str, lines: list[str]) -> Path:
    (WORK / name).write_text("\n".join(lines) + "\n")
    return WORK / name


def zinc(count: int | None = None) -> list[str]:
    with gzip.open(shared("data/unlabelled/zinc250k.smi.gz"), "rt") as file:
        return file.read().split()[:count]


def predict(data: Path, threads: int = THREADS) -> Command:
    return [MOLWEAVE, "predict", MODEL, data, "-o", WORK / "out.csv", "--threads", threads]


def train(epochs: int, model: Path = WORK / "timed.mw") -> Command:
    data = shared("data/splits/lipophilicity.csv")
    settings = ["--preset", "plain", "--splits-column", "split0", "--threads", THREADS]
    return [MOLWEAVE, "train", data, "-o", model, "--epochs", epochs, *settings]


def chemprop_predict(data: Path, setting: str) -> Command:
    program, model = peers() / "torch/bin/chemprop", shared("chemprop/default.pt")
    files = ["-i", data, "--model-paths", model, "-o", WORK / "out.csv"]
    return [program, "predict", *files, *setting.split()]


def chemprop_train(epochs: int) -> Command:
    program, data = peers() / "torch/bin/chemprop", shared("data/splits/lipophilicity.csv")
    columns = ["-s", "smiles", "--target-columns", "logD", "--splits-column", "split0"]
    return [program, "train", "-i", data, "-o", WORK / "chemprop", "--epochs", epochs, *columns]


def beside_chemprop() -> None:
    results: list[tuple[str, float, float]] = []
    for count, settings in ((2, [""]), (20_000, CHEMPROP_SETTINGS)):
        data = written("zinc.csv", ["smiles", *zinc(count)])
        commands = {setting: chemprop_predict(data, setting) for setting in settings}
        runs = fastest({"molweave": predict(data), **commands}, rounds=2)
        best = min(settings, key=lambda setting: runs[setting].seconds)
        print(f"{count} molecules: Chemprop's best setting is '{best}'")
        results.append(
            (f"Predict {count:,} molecules", runs["molweave"].seconds, runs[best].seconds)
        )

    # The difference between a long and a short run leaves start-up and featurization out.
    short, long = 3, 8
    tools: dict[str, Callable[[int], Command]] = {"molweave": train, "chemprop": chemprop_train}
    commands = {f"{name} {n}": tool(n) for n in (short, long) for name, tool in tools.items()}
    runs = fastest(commands, rounds=2)
    ours, theirs = (
        (runs[f"{name} {long}"].seconds - runs[f"{name} {short}"].seconds) / (long - short)
        for name in tools
    )
    results.append(("Train one epoch on Lipophilicity", ours, theirs))

    rows = [[work, f"{a:.3g}", f"{b:.3g}", f"{b / a:.1f}"] for work, a, b in results]
    print_table(["Work", "molweave, s", "Chemprop, s", "Ratio"], rows)
    plot = [peers() / "torch/bin/python", Path(__file__).with_name("plot_speed.py")]
    run([*plot, ROOT / "docs" / "speed.svg", *(cell for result in results for cell in result)])


def beside_the_parse() -> None:
    data = written("zinc.smi", zinc())
    bare = [BIN / "parse_times", data]
    commands: dict[str, Command] = {
        "molweave predict": predict(data),
        "molweave predict, one thread": predict(data, threads=1),
        "SmilesToMol loop": bare,
        "SmilesToMol loop on mimalloc": ["env", "LD_PRELOAD=libmimalloc.so", *bare],
    }
    runs = fastest(commands, rounds=3)
    base = runs["SmilesToMol loop"].seconds
    rows = [[name, f"{one.seconds:.1f}", f"{one.seconds / base:.2f}"] for name, one in runs.items()]
    print_table(["All of ZINC", "Seconds", "Of the loop's"], rows)

    times = run([BIN / "parse_times", written("zinc.smi", zinc(24_000)), MODEL]).json()
    rows = [[name, time, f"{time / times['SmilesToMol']:.2f}"] for name, time in times.items()]
    print_table(["One molecule", "Microseconds", "Of the parse's"], rows)


def sharing() -> None:
    with gzip.open(shared("data/moleculenet/hiv.csv.gz"), "rt") as file:
        hiv = written("hiv.smi", [row["smiles"] for row in csv.DictReader(file)])
    sets = {"ZINC, 20,000": (written("zinc.smi", zinc(20_000)), 3), "HIV": (hiv, 6)}
    times = {name: run([BIN / "sharing_times", *each]).json() for name, each in sets.items()}
    rows = [[name, sets[name][1], *each.values()] for name, each in times.items()]
    print_table(["Microseconds a molecule", "Depth", *times["HIV"]], rows)


def scale_rows() -> Iterator[Row]:
    library, amides = written("zinc.smi", zinc()), WORK / "amides.smi"
    if not amides.exists():
        script = [peers() / "torch/bin/python", Path(__file__).with_name("enumerate_amides.py")]
        print(run([*script, library, 2_500_000, amides]).output, end="", file=sys.stderr)
    tenth = written("tenth.smi", amides.read_text().split()[:250_000])
    for name, data in (("ZINC", library), ("amides", tenth), ("amides", amides)):
        count = len(data.read_text().split())
        one = run([*predict(data), "--strict"])
        speed = f"{count / one.seconds:,.0f}"
        yield [f"Predict {count:,} {name}", f"{one.seconds:.1f}", speed, f"{one.megabytes:.0f}"]
    settings = ["--preset", "plain", "--target-columns", "HIV_active", "--epochs", 5]
    one = run(
        [
            MOLWEAVE,
            "train",
            shared("data/moleculenet/hiv.csv.gz"),
            "-o",
            WORK / "timed.mw",
            *settings,
        ]
    )
    yield ["Train 5 epochs on HIV", f"{one.seconds:.1f}", "", f"{one.megabytes:.0f}"]


def scale() -> None:
    print_table(["Work", "Seconds", "Molecules a second", "Peak MB"], scale_rows())


PARTS: dict[str, Callable[[], None]] = {
    "chemprop": beside_chemprop,
    "parse": beside_the_parse,
    "sharing": sharing,
    "scale": scale,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    WORK.mkdir(parents=True, exist_ok=True)
    run(train(10, MODEL))
    for part in sys.argv[1:] or list(PARTS):
        PARTS[part]()
