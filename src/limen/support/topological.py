"""Putting named definitions in an order where each follows those that it reads."""

from collections.abc import Container, Iterable, Mapping

from limen.support.errors import ReadError, excerpt, listed


def dependency_order(
    reads: Mapping[str, Iterable[str]], given: Container[str], lines: Mapping[str, int]
) -> list[str]:
    """The keys of `reads`, moved only where one reads a later one.

    A loop, or a name that is neither defined nor `given`, is an error at its line.
    """
    done: dict[str, None] = {}
    for root in reads:
        if root in done:
            continue
        path = [(root, iter(reads[root]))]
        on_path = {root}
        while path:
            name, sources = path[-1]
            for source in sources:
                if source in done or source in given:
                    continue
                if source not in reads:
                    raise ReadError(f"{excerpt(source)} is never defined", lines[name])
                if source in on_path:
                    names = [step for step, _ in path]
                    loop = listed(names[names.index(source) :])
                    raise ReadError(f"a cycle with no delay runs through {loop}", lines[name])
                path.append((source, iter(reads[source])))
                on_path.add(source)
                break
            else:
                on_path.remove(path.pop()[0])
                done[name] = None
    return list(done)
