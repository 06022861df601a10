"""Grading a class through the command: python benchmarks/grading.py [folder zip shapes hard]"""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import limen
from common import LIMEN, header, row, timed

STUDENTS = 300
ADDER = "--logic", "sum = a ^ b ^ c; carry = a + b + c >= 2"
TRIANGLE = "--region", "x >= 0 & y >= 0 & x + y <= 4"


def adder(chance):
    weight, threshold = chance.choice([2, 2, 2, 1, 3]), chance.choice([2, 2, 2, 1])
    return (
        f"carry = a + b + c >= {threshold}\nsum = a + b + c - {weight}*carry >= 1\n"
        "outputs: sum, carry"
    )


def triangle(chance):
    return (
        f"real inputs: x, y\np = x >= {chance.choice([0, 0, 1])}\nq = y >= 0\n"
        f"r = -x - y >= -{chance.choice([4, 4, 3])}\ninside = p + q + r >= 3"
    )


def write_class(folder, answer):
    chance = random.Random(0)
    for number in range(STUDENTS):
        own = folder / f"student {number:03}_{number}_assignsubmission_file"
        own.mkdir(parents=True)
        (own / "answer.net").write_text(answer(chance))
    return folder


def as_folder(folder):
    return write_class(folder, adder), *ADDER


def as_zip(folder):
    return shutil.make_archive(folder, "zip", write_class(folder, adder)), *ADDER


def shapes(folder):
    return write_class(folder, triangle), *TRIANGLE


def with_a_huge_one(folder):
    write_class(folder, adder)
    (folder / "a.net").write_text("".join(f"u{k} = a + b + c >= 1\n" for k in range(3_000_000)))
    return folder, *ADDER


PARTS = {"folder": as_folder, "zip": as_zip, "shapes": shapes, "hard": with_a_huge_one}


def grade(*arguments):
    return timed(lambda: subprocess.run([*LIMEN, "check", *arguments], capture_output=True))[1]


def main():
    header("class", "seconds", "times one check alone", "rows")
    with tempfile.TemporaryDirectory() as scratch:
        one, grades = Path(scratch, "one.net"), Path(scratch, "grades.csv")
        limen.Network.parse(adder(random.Random(0))).save(one)
        alone = min(grade(one, *ADDER) for _ in range(3))
        for name in sys.argv[1:] or PARTS:
            grades.unlink(missing_ok=True)
            seconds = grade(*PARTS[name](Path(scratch, name)), "-o", grades)
            with grades.open(encoding="utf-8") as file:
                counts = Counter(each["status"] for each in csv.DictReader(file))
            rows = ", ".join(f"{count} {status}" for status, count in counts.most_common())
            row(name, f"{seconds:.1f}", f"{seconds / alone:.1f}", rows)


if __name__ == "__main__":
    main()
