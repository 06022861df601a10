"""Script modules joined into one script, since a page opened from a file cannot import any.

Each module keeps its own scope. Only `import { names } from "./file.js"` and `export` before the
declaration of one name are understood.
"""

import re
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|(?:async )?function\*?) (\w+))", re.MULTILINE)


@cache
def bundle(entry: Path) -> str:
    """The module and all that it imports, each after what it needs. Its exports are in `main`."""
    names: dict[Path, str] = {}
    parts: list[str] = []

    def add(path: Path) -> str:
        if path not in names:
            source = _IMPORT.sub(
                lambda found: f"const {found[1]} = {add((path.parent / found[2]).resolve())};",
                path.read_text("utf-8"),
            )
            exports = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            names[path] = f"module{len(names)}"
            parts.append(f"const {names[path]} = (() => {{\n{body}return {{ {exports} }};\n}})();")
        return names[path]

    main = add(entry.resolve())
    return "\n".join([*parts, f"const main = {main};"])
