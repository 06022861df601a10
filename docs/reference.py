"""Write the API reference to build/reference, from the docstrings. Any warning is an error."""

import warnings
from importlib import import_module
from pathlib import Path

import pdoc

MODULES = "limen", "limen.learn", "limen.gallery", "limen.drawing.plots"
FOLDER = Path(__file__).parents[1] / "build" / "reference"


def documented(name: str) -> pdoc.doc.Module:
    """limen imports each name on first use, and pdoc sees only those that were used."""
    module = import_module(name)
    for each in module.__all__:
        getattr(module, each)
    return pdoc.doc.Module(module)


def show_inherited_members(kind: pdoc.doc.Class) -> None:
    """pdoc leaves out what a class has from a base that is not public, such as `predict`."""
    kind.own_members = [
        member
        for member in kind.members.values()
        if member.taken_from[0].startswith("limen")
        and not member.name.endswith("_request")  # scikit-learn adds these to each estimator
        and (member.docstring or member.name == "__init__")
    ]


def main() -> None:
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", ".*__annotate_func__")  # pdoc trips on Python's own member
    pdoc.render.configure(docformat="numpy", show_source=False)
    modules = {name: documented(name) for name in MODULES}
    for module in modules.values():
        for kind in module.classes:
            show_inherited_members(kind)
    pages = {
        f"{name.replace('.', '/')}.html": pdoc.render.html_module(module, modules)
        for name, module in modules.items()
    }
    pages["index.html"] = pdoc.render.html_index(modules)
    pages["search.js"] = pdoc.render.search_index(modules)
    for name, text in pages.items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_text(text, "utf-8")
    print(FOLDER / "index.html")


if __name__ == "__main__":
    main()
