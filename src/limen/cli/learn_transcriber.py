"""`limen learn --rule transcriber`, and `limen run` for the network that it makes."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from limen import tables
from limen.network.framing import Framing
from limen.network.network import Network
from limen.sequences.decoding import transcribe
from limen.sequences.frames import frame_blocks, kind_of, words_of
from limen.sequences.pairs import read_pairs, read_sources
from limen.support import files
from limen.support.errors import InputError, OptionError, counted, located
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.cli.learn_rules import Lesson, Outcome

_HELD_SHARE, _FEWEST_ROWS = 0.1, 20


def teach_transcriber(lesson: Lesson, rule: str) -> Outcome:
    """Learn from a column of texts or of file names, and a column of words."""
    from limen.cli.learn_rules import Outcome
    from limen.learn.transcriber.scores import Scores

    model = lesson.model(rule)
    pairs = read_pairs(lesson.path, lesson.target, lesson.ignored, lesson.header)
    share = _HELD_SHARE if len(pairs.lines) >= _FEWEST_ROWS else 0
    with located(lesson.path):
        is_held = _held_out(
            pairs.sources, share if lesson.hold_out is None else lesson.hold_out, lesson.seed
        )
        learned, scored = pairs.take(~is_held), pairs.take(is_held if is_held.any() else ~is_held)
        model.fit(learned.sources, learned.texts, learned.lines)
        scores = Scores.of(transcribe(model.network_, scored.sources, scored.lines), scored.texts)
    usual, _ = max(zip(*np.unique(learned.texts, return_counts=True)), key=lambda pair: pair[1])
    baseline = Scores.of([str(usual)] * len(scored.texts), scored.texts).sentences_right
    where = counted(len(scored.texts), "held-out row" if is_held.any() else "learned row")
    report = (
        f"{pairs.target} from {pairs.source}, on {where}: {scores.word_errors:.1%} word errors, "
        f"{scores.sentences_right:.1%} of sentences wholly right"
    )
    details = {"rule": rule, "target": pairs.target, "rows": len(pairs.lines), **scores._asdict()}
    details |= {"score": scores.sentences_right, "baseline": baseline, "left_out": pairs.left_out}
    details |= {"held_out": int(is_held.sum()), "epochs": model.n_iter_}
    summary = f"{counted(model.n_iter_, 'epoch')} over {counted(len(learned.texts), 'row')}"
    return Outcome(model.network_, model, summary, [report], details)


def _held_out(sources: list[Any], share: float, seed: int) -> Any:
    """Equal sources go together, and every word that a text has is learned in some row."""
    is_text, known = kind_of(sources[0]) == "text", set[str]()
    distinct, held = list(dict.fromkeys(sources)), set[Any]()
    for place in np.random.default_rng(seed).permutation(len(distinct)).tolist():
        words = words_of(distinct[place]) if is_text else []
        if len(held) < round(share * len(distinct)) < len(distinct) and known.issuperset(words):
            held.add(distinct[place])
        known.update(words)
    return np.array([source in held for source in sources])


def run_transcriber(
    net: Network, given: list[str], write: Callable[[Any], object], output: str | None = None
) -> None:
    """One file or text, or lines of text, give bare words. A table or several files give CSV."""
    reads = "array" if net.meaning.framing is None else net.meaning.framing.kind
    first, ending = given[0], Path(given[0]).suffix.lower()
    is_bare = Path(output or "").suffix.lower() != ".csv"
    sources: list[Any]
    if reads == "array":
        if len(given) > 1:
            raise OptionError("this network reads one table, a row a tick")
        with tables.opened(first) as table:
            ticks = np.vstack([*table.values(net.inputs, net.real_inputs)])
        sources, texts = [first], [transcribe(net, ticks)]
    elif len(given) == 1 and (first == "-" or ending in (".txt", *tables.ENDINGS)):
        if ending in tables.ENDINGS:
            sources, lines = read_sources(first, net.meaning.framing)
            is_bare = False
        else:
            sources, lines = _lines_of(first, reads)
        with located(first):
            texts = transcribe(net, sources, lines)
    elif reads != "text" and len(given) == 1 and Path(first).is_dir():
        sources, is_bare = [p for p in sorted(Path(first).iterdir()) if _is_a(reads, p)], False
        if not sources:
            raise InputError(f"{first} holds no {reads}s")
        texts = [transcribe(net, source) for source in sources]
    else:
        sources = [" ".join(given)] if reads == "text" else given
        texts = [transcribe(net, source) for source in sources]
        is_bare = is_bare and len(sources) == 1
    if is_bare:
        write(files.as_bytes("".join(f"{text}\n" for text in texts)))
    else:
        writer = tables.Writer(write, ["text" if reads == "text" else "file", "words"])
        writer.texts(zip(map(str, sources), texts))
        writer.write_header()


def ticks_of(framing: Framing, given: list[str]) -> Iterator[Array] | None:
    """The blocks of one sound, picture or text, for --values and --trace. None for a table."""
    if framing.kind == "array" or given == ["-"] or Path(given[0]).suffix.lower() in tables.ENDINGS:
        return None
    if framing.kind != "text" and len(given) > 1:
        raise OptionError(f"the ticks are shown for one {framing.kind} at a time")
    return frame_blocks(framing, " ".join(given))


def _is_a(kind: str, path: Path) -> bool:
    return kind_of(path) == kind and not path.name.startswith(".")


def _lines_of(path: str, reads: str) -> tuple[list[Any], list[int]]:
    data = files.read_rest(sys.stdin.buffer) if path == "-" else files.read_bytes(path)
    lines = files.as_text(data).splitlines()
    if reads == "text":
        return lines, list(range(1, len(lines) + 1))
    named = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    return [Path(path).parent / name for _, name in named], [number for number, _ in named]
