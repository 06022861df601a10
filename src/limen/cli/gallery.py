import textwrap
from typing import Annotated

import typer

from limen import gallery as machines
from limen.cli import shared
from limen.network.reports import aligned


def gallery(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The machine to show.")] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """List the classic machines, or show one in the text form."""
    chosen = [machines.get(each) for each in ([name] if name else machines.names())]
    if as_json:
        reports = [
            {
                "name": m.name,
                "title": m.title,
                "description": m.description,
                "network": str(m.network),
            }
            for m in chosen
        ]
        shared.print_json(reports[0] if name else reports)
    elif not name:
        print(aligned([machine.name, machine.title] for machine in chosen))
    else:
        # All but the network is comment, so the result is itself a .net file.
        (machine,) = chosen
        print(_comment(f"{machine.title}\n\n{textwrap.fill(machine.description, 78)}"))
        print(machine.network)
        for title, other in machine.others.items():
            text = f"\n{other}" if other.n_units <= 8 else ""
            print(_comment(f"\nBeside it, {title}: {shared.size_of(other)}{text}"))


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
