"""The f32 matrix product, in GFLOP/s, beside OpenBLAS and oneDNN."""

from collections.abc import Iterator

from harness import BIN, THREADS, print_table, run

LIBRARIES = ["molweave", "OpenBLAS", "oneDNN"]


def rows() -> Iterator[list[object]]:
    for threads in (1, THREADS):
        limits = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
        for product, speeds in run([BIN / "product_times", threads], limits).json().items():
            ours, *others = (speeds[library] for library in LIBRARIES)
            yield [product, threads, ours, *others, f"{ours / max(others):.0%}"]


if __name__ == "__main__":
    print_table(["Product", "Threads", *LIBRARIES, "Of the faster"], rows())
