"""embeddings.py [PART...]: CBOW beside gensim, Mol2vec on ESOL, and CTC beside PyTorch.

The parts are words, mol2vec and ctc; by default all run.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import BIN, MOLWEAVE, ROOT, THREADS, peers, print_table, run, shared

Row = list[object]


def ask_peer(*words: object) -> list[float]:
    script = [peers() / "torch/bin/python", ROOT / "benchmarks/peer_tasks.py"]
    return [float(word) for word in run([*script, *words]).output.split()]


def words(work: Path) -> None:
    tests = [shared("data/text/questions-words.txt.gz"), shared("data/text/wordsim353.tsv")]
    settings = "--dim 100 --window 5 --negatives 5 --min-count 5 --sample 0.001 --epochs 5"
    train = [MOLWEAVE, "embed", "train", shared("data/text/enwiki_5m.txt.gz"), *settings.split()]

    def ours(name: str) -> Row:
        command = [*train, "-o", work / name, "--threads", THREADS]
        seconds = run(command).seconds
        scores = [f"{score:.3f}" for score in ask_peer("score", work / name, *tests)]
        return ["molweave", f"{seconds:.1f}", *scores]

    def rows() -> Iterator[Row]:
        yield ours("words.bin")
        theirs = run([peers() / "torch/bin/python", shared("peers/cbow.py"), THREADS]).json()
        yield ["gensim", theirs["seconds"], theirs["analogies"], theirs["wordsim353"]]

    print_table(["Tool", "Seconds", "Analogies", "WordSim-353"], rows())


def mol2vec(work: Path) -> None:
    library, table = shared("data/unlabelled/zinc250k.smi.gz"), shared("data/splits/esol.csv")
    vectors, applied = work / "zinc.bin", work / "esol.npz"
    trained = run([MOLWEAVE, "embed", "train", library, "-o", vectors, "--tokens", "morgan"])
    run([MOLWEAVE, "embed", "apply", vectors, table, "-o", applied])
    errors = ask_peer("head", applied, table, "logS")
    row = [f"{value:.3f}" for value in (*errors, statistics.mean(errors))]
    header = ["Seconds on ZINC", "ESOL RMSE, split 0", "1", "2", "Mean"]
    print_table(header, [[f"{trained.seconds:.0f}", *row]])


def ctc(_: Path) -> None:
    def row(labels: int) -> Row:
        ours = float(run([BIN / "ctc_times", THREADS, labels]).output)
        theirs = ask_peer("ctc", THREADS, labels)[0]
        return [labels, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]

    print_table(["Labels", "molweave, ms", "PyTorch, ms", "Times faster"], map(row, (10, 40, 80)))


if __name__ == "__main__":
    parts = {"words": words, "mol2vec": mol2vec, "ctc": ctc}
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or parts:
            parts[part](Path(folder))
