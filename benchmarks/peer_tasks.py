"""peer_tasks.py TASK ARGUMENT...: what embeddings.py asks of the peers, in their environment."""

import csv
import sys
import time

import numpy as np


def ctc(threads: str, length: str) -> str:
    """Milliseconds, as ctc_times.cpp measures them."""
    import torch

    torch.set_num_threads(int(threads))
    logits = torch.randn(200, 32, 30, requires_grad=True)
    labels = torch.randint(1, 30, (32, int(length)))
    lengths = torch.full((32,), 200), torch.full((32,), int(length))
    times = []
    for _ in range(100):
        start = time.perf_counter()
        loss = torch.nn.functional.ctc_loss(logits.log_softmax(2), labels, *lengths, 0, "sum")
        torch.autograd.grad(loss, logits)
        times.append(time.perf_counter() - start)
    return str(1000 * min(times))


def score(vectors: str, analogies: str, pairs: str) -> str:
    """Gensim reads and scores our file, so that both tools are judged by one program."""
    from gensim.models import KeyedVectors

    words = KeyedVectors.load_word2vec_format(vectors, binary=not vectors.endswith(".txt"))
    return f"{words.evaluate_word_analogies(analogies)[0]} {words.evaluate_word_pairs(pairs)[1][0]}"


def head(vectors: str, table: str, target: str) -> str:
    """The test RMSE, for each split, of one hidden layer of 128 on the molecules' vectors."""
    from sklearn.neural_network import MLPRegressor

    arrays = np.load(vectors)
    x = np.column_stack([arrays["vectors"], arrays["unknown_substructures"]])
    x = np.nan_to_num(x)  # A molecule without a vector is scored too.
    with open(table) as file:
        rows = list(csv.DictReader(file))
    y = np.array([float(row[target]) for row in rows])
    errors = []
    for split in ("split0", "split1", "split2"):
        sets = np.array([row[split] for row in rows])
        train, val, test = (sets == name for name in ("train", "val", "test"))
        scaled = (x - x[train].mean(0)) / x[train].std(0)
        network = MLPRegressor(hidden_layer_sizes=(128,), alpha=0.1, batch_size=32, random_state=0)
        history = []
        for _ in range(200):
            squares = (network.partial_fit(scaled[train], y[train]).predict(scaled) - y) ** 2
            history.append((squares[val].mean(), squares[test].mean()))
        errors.append(min(history)[1] ** 0.5)  # At the epoch that validation chooses.
    return " ".join(map(str, errors))


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
