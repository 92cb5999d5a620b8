"""Kills training at random moments, and feeds hostile input under caps on memory and time."""

import gzip
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import MOLWEAVE, ROOT, print_table, run, shared

KILLS = 50
OLD_MODEL = ROOT / "tests/fixtures/model_v1.mw"


def kills(work: Path) -> None:
    """Saves come every few steps, so that many kills fall within one."""
    model = work / "model.mw"
    train = [MOLWEAVE, "train", shared("data/splits/esol.csv"), "-o", model, "--quiet"]
    settings = "--splits-column split0 --epochs 6 --ensemble-size 2 --save-every 0.02"
    train += settings.split()
    seconds = run(train).seconds
    unbroken, earlier = model.read_bytes(), OLD_MODEL.read_bytes()
    draws = random.Random(0)
    killed = finished = 0
    model.write_bytes(earlier)
    while killed < KILLS or (work / "model.mw.state").exists():
        process = subprocess.Popen([*map(str, train), "--resume"], stdout=subprocess.DEVNULL)
        if killed < KILLS:
            time.sleep(draws.uniform(0, seconds / 3))
            process.send_signal(signal.SIGINT if draws.random() < 0.2 else signal.SIGKILL)
        status = process.wait()
        if status > 0 or model.read_bytes() not in ((earlier, unbroken) if status else (unbroken,)):
            sys.exit(
                f"after {killed} kills: status {status}, or the model is not what it should be"
            )
        killed += status < 0
        finished += status == 0
        if status == 0:
            model.write_bytes(earlier)
    strays = [path.name for path in work.iterdir() if path != model]
    print_table(
        ["Kills", "Runs that ended in the same bits", "Stray files"],
        [[killed, finished, len(strays)]],
    )


def hostile_input(work: Path) -> None:
    bomb = gzip.compress(b"\n" * (1 << 24)) * 64
    files = {
        "A ring of 100,000 atoms": b"C1" + b"C" * 100_000 + b"1",
        "A ring of 60,000 atoms": b"C1" + b"C" * 60_000 + b"1",
        "Branches 20,000 deep": b"C(" * 20_000 + b"C" + b")" * 20_000,
        "30,000 fragments": b"C." * 30_000 + b"C",
        "600 rings": b"C1CC1" * 600,
        "An SD record that declares 2e9 atoms": b"\n\n\n  0  0  0     0  0            999 V3000\n"
        b"M  V30 BEGIN CTAB\nM  V30 COUNTS 2000000000 0 0 0 0\nM  END\n",
        "A line of 100 MB": b"C" * 100_000_000,
        "A million columns": b"smiles" + b",x" * 1_000_000 + b"\nC" + b",1" * 1_000_000,
        "1 GiB gzipped to 1 MB": bomb,
    }

    def row(name: str) -> list[object]:
        (work / "input").write_bytes(files[name])
        caps = ["prlimit", "--as=1500000000", "--cpu=20"]
        command = [*caps, MOLWEAVE, "predict", OLD_MODEL, work / "input", "--threads", "1", "-q"]
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        answer = (done.stderr or done.stdout).strip().rsplit(": ", 1)[-1].rstrip('"')
        return [name, f"{time.perf_counter() - start:.2f}", done.returncode, answer[:80]]

    print_table(["Input", "Seconds", "Exit status", "Answer"], map(row, files))


if __name__ == "__main__":
    for part in (kills, hostile_input):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))
