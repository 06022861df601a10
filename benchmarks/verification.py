"""The verifier on the instances of the neural network verification competition.

    python benchmarks/verification.py FOLDER [--threads 1] [--time-limit 60] [--marabou 20]

FOLDER holds ONNX networks, VNN-LIB properties and an answers.csv with the columns onnx, vnnlib
and answer (sat, unsat or open). Times include reading both files. With --marabou, that many
instances are drawn with the seed, and the command Marabou is run on each in the same run.
"""

import argparse
import csv
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

import limen

ANSWERS = {"proved": "unsat", "refuted": "sat", "unknown": "unknown"}


def by_limen(network: Path, spec: Path, seconds: float) -> tuple[str, float]:
    start = time.perf_counter()
    verdict = limen.check(limen.load(network), limen.read(spec), time_limit=seconds)
    return ANSWERS[verdict.status], time.perf_counter() - start


def by_marabou(network: Path, spec: Path, seconds: float) -> tuple[str, float]:
    command = ["Marabou", network, spec, "--verbosity=0", f"--timeout={seconds:.0f}"]
    start = time.perf_counter()
    try:
        said = subprocess.run(command, capture_output=True, text=True, timeout=seconds).stdout
    except subprocess.TimeoutExpired:
        said = ""
    answer = re.search(r"^(un)?sat$", said, re.MULTILINE)
    return answer[0] if answer else "unknown", min(time.perf_counter() - start, seconds)


def summary(name: str, results: list[tuple[str, float]]) -> str:
    times = [seconds for _, seconds in results]
    decided = sum(answer != "unknown" for answer, _ in results)
    spread = f"median {statistics.median(times):.3f} s, longest {max(times):.1f} s"
    return f"{name}: {decided} of {len(results)} decided in {sum(times):.1f} s ({spread})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern for 'network property answer'")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--marabou", type=int, default=0, metavar="INSTANCES")
    parser.add_argument("--marabou-limit", type=float, default=30, metavar="SECONDS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=float, default=1, help="list instances slower than this")
    options = parser.parse_args()
    limen.set_threads(options.threads)
    threadpool_limits(1)

    with open(options.folder / "answers.csv", newline="") as file:
        rows = [(row["onnx"], row["vnnlib"], row["answer"]) for row in csv.DictReader(file)]
    rows = [row for row in rows if re.search(options.only, " ".join(row))]
    sample = random.Random(options.seed).sample(rows, min(options.marabou, len(rows)))
    ours, theirs, wrong = {}, {}, 0
    for row in rows:
        network, spec, published = row
        paths = options.folder / network, options.folder / spec
        answer, seconds = ours[row] = by_limen(*paths, options.time_limit)
        is_wrong = {answer, published} == {"sat", "unsat"}
        wrong += is_wrong
        line = f"{network} {spec} {published}: {answer} in {seconds:.2f} s"
        if row in sample:
            theirs[row] = by_marabou(*paths, options.marabou_limit)
            line += "; Marabou {} in {:.2f} s".format(*theirs[row])
        if is_wrong or row in sample or seconds > options.show:
            print(f"WRONG {line}" if is_wrong else line, flush=True)

    print(summary("limen", list(ours.values())), f"with {wrong} wrong")
    if sample:
        print(f"On {len(sample)} instances drawn with seed {options.seed}:")
        print(summary("  limen", [ours[row] for row in sample]))
        print(summary("  Marabou", list(theirs.values())))
        ratio = sum(theirs[row][1] for row in sample) / sum(ours[row][1] for row in sample)
        print(f"  Marabou takes {ratio:.1f} times as long")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
