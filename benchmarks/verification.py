"""The verifier on the instances of the neural network verification competition.

    python benchmarks/verification.py FOLDER [--threads 1] [--time-limit 60] [--marabou]

FOLDER holds ONNX networks, VNN-LIB properties and an answers.csv with the columns onnx, vnnlib
and answer (sat, unsat or open). Times are CPU time, and include reading both files.

With --marabou, the command Marabou on PATH then takes the same instances, in a random order.
It comes with maraboupy, which needs an environment of its own with an older Python, such as 3.11.
--enough 20 stops it once it has taken 20 times as long as limen took for them all.
"""

import argparse
import csv
import random
import re
import resource
import statistics
import subprocess
import sys
import time
import timeit
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import limen

ANSWERS = {"proved": "unsat", "refuted": "sat", "unknown": "unknown"}


class Instance(NamedTuple):
    network: Path
    spec: Path
    published: str

    def __str__(self) -> str:
        return f"{self.network.name} {self.spec.name} {self.published}"


class Result(NamedTuple):
    instance: Instance
    answer: str
    seconds: float

    @property
    def is_wrong(self) -> bool:
        return {self.answer, self.instance.published} == {"sat", "unsat"}

    def __str__(self) -> str:
        mark = " WRONG" if self.is_wrong else ""
        return f"{self.instance}: {self.answer} in {self.seconds:.2f} s{mark}"


def instances_in(folder: Path, pattern: str) -> list[Instance]:
    with open(folder / "answers.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    every = [Instance(folder / row["onnx"], folder / row["vnnlib"], row["answer"]) for row in rows]
    return [instance for instance in every if re.search(pattern, str(instance))]


def by_limen(instance: Instance, limit: float) -> Result:
    start = time.process_time()
    verdict = limen.check(limen.load(instance.network), limen.read(instance.spec), time_limit=limit)
    return Result(instance, ANSWERS[verdict.status], time.process_time() - start)


def by_marabou(instance: Instance, limit: int) -> Result:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    command = ["Marabou", instance.network, instance.spec, "--verbosity=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (limit, limit))
        said, _ = process.communicate()
    answer = re.search(r"^(un)?sat$", said, re.MULTILINE)
    return Result(instance, answer[0] if answer else "unknown", min(spent() - start, limit))


def start_up(results: list[Result]) -> str:
    """The command on the instance of median time, beside the imports that it cannot avoid."""

    def least_seconds(*arguments: object) -> float:
        command = [sys.executable, *map(str, arguments)]
        return min(timeit.repeat(lambda: subprocess.run(command, capture_output=True), number=1))

    usual = sorted(results, key=lambda result: result.seconds)[len(results) // 2].instance
    whole = least_seconds("-m", "limen", "check", usual.network, "--spec", usual.spec)
    imports = least_seconds("-c", "import onnx, numba")
    return f"The command on {usual}: {whole:.2f} s; importing onnx and Numba: {imports:.2f} s"


def total(results: list[Result]) -> float:
    return sum(result.seconds for result in results)


def summary(name: str, results: list[Result]) -> str:
    times = [result.seconds for result in results]
    decided = sum(result.answer != "unknown" for result in results)
    wrong = sum(result.is_wrong for result in results)
    spread = f"median {statistics.median(times):.3f} s, longest {max(times):.1f} s"
    count = f"{decided} of {len(results)} decided, {wrong} wrong"
    return f"{name}: {count}, in {total(results):.1f} s ({spread})"


def compare(ours: list[Result], limit: int, enough: float, seed: int) -> None:
    """Marabou's time so far, over limen's for every instance, is a lower bound on the ratio."""
    order, theirs = random.Random(seed).sample(ours, len(ours)), []
    for result in order:
        theirs.append(by_marabou(result.instance, limit))
        print("Marabou", theirs[-1], flush=True)
        if total(theirs) > enough * total(ours):
            break
    print(summary("Marabou", theirs))
    print(summary("limen on the same", order[: len(theirs)]))
    at_least = "at least " if len(theirs) < len(ours) else ""
    ratio = total(theirs) / total(ours)
    print(f"On all {len(ours)}, Marabou takes {at_least}{ratio:.1f} times as long")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern for 'network property answer'")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--time-limit", type=float, default=60, help="on the clock, for limen")
    parser.add_argument("--start-up", action="store_true", help="time the command, on the clock")
    parser.add_argument("--marabou", action="store_true")
    parser.add_argument("--marabou-limit", type=int, default=30, metavar="CPU_SECONDS")
    parser.add_argument("--enough", type=float, default=float("inf"), metavar="RATIO")
    parser.add_argument("--seed", type=int, default=0, help="of Marabou's order")
    parser.add_argument("--show", type=float, default=1, help="list instances slower than this")
    options = parser.parse_args()
    limen.set_threads(options.threads)
    threadpool_limits(1)

    ours = []
    for instance in instances_in(options.folder, options.only):
        ours.append(result := by_limen(instance, options.time_limit))
        if result.is_wrong or result.answer == "unknown" or result.seconds > options.show:
            print(result, flush=True)
    print(summary("limen", ours), flush=True)
    if options.start_up:
        print(start_up(ours), flush=True)
    if options.marabou:
        compare(ours, options.marabou_limit, options.enough, options.seed)
    return int(any(result.is_wrong for result in ours))


if __name__ == "__main__":
    sys.exit(main())
