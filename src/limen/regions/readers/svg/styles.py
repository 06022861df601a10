"""Each element's properties, by the CSS cascade. tinycss2 parses, and cssselect2 matches."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, final
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

from limen.support import limits
from limen.support.errors import note

Style = Mapping[str, str]

_INHERITED = ("clip-rule", "color", "fill", "font-size", "stroke", "visibility", "--")  # prefixes
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*+))?\)")
_ON_SCREEN = re.compile(r"(only )?(all|screen)?|not print|.*prefers-color-scheme: ?light.*")
_LONGEST_VALUE = 1 << 24  # characters, once variables are filled in


class Colour(NamedTuple):
    """Each part is from 0 to 1."""

    lightness: float  # of its darkest channel, so that only white is near 1
    opacity: float


@final
class Cascade:
    """The declarations of a whole drawing."""

    def __init__(self, root: Element) -> None:
        matcher = cssselect2.Matcher()
        for sheet in root.iterfind(".//{*}style"):
            rules = tinycss2.parse_stylesheet(sheet.text or "", True, True)
            for rule in _screen_rules(rules) if _on_screen(sheet.get("media", "")) else ():
                for selector in _selectors(rule.prelude):
                    matcher.add_selector(selector, _declarations(rule.content))
        self._declared = {
            wrapper.etree_element: _cascaded(wrapper.etree_element, matcher.match(wrapper))
            for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
        }

    def style(self, element: Element, parent: Style) -> Style:
        """An element's attributes and properties, with those that it inherits."""
        style = {name: value for name, value in parent.items() if name.startswith(_INHERITED)}
        variables_first = sorted(self._declared[element].items())
        for name, declared in variables_first:
            value = _with_variables(declared, style)
            if value.lower() == "initial":
                style.pop(name, None)
            elif value.lower() == "inherit" and name in parent:
                style[name] = parent[name]
            elif value.lower() not in ("", "inherit", "unset", "revert"):
                style[name] = value
        return style


def colour_of(text: str, style: Style) -> Colour | None:
    """None if the text is no colour."""
    found = parse_color(text)
    if found is None:
        return None
    if isinstance(found, str):  # currentColor
        return colour_of(style.get("color", "black"), {})
    if found.space in ("lab", "lch", "oklab", "oklch"):
        white = 1 if found.space.startswith("ok") else 100
        return Colour((found.coordinates[0] or 0) / white, found.alpha)
    channels = found.to("srgb") if found.space in ("hsl", "hwb") else found
    return Colour(min(each or 0 for each in channels.coordinates), found.alpha)


def _cascaded(element: Element, matches: Iterable[Any]) -> dict[str, str]:
    """Attributes give way to rules, rules to the element's own style, and all to !important."""
    declarations = [each for *_, pseudo, own in matches if pseudo is None for each in own]
    declarations += _declarations(element.get("style", ""))
    declarations.sort(key=lambda each: each.important)
    pairs = [(name.rpartition("}")[2], value.strip()) for name, value in element.items()]
    pairs += [(each.lower_name, tinycss2.serialize(each.value).strip()) for each in declarations]
    return {name: value for name, value in pairs if name != "fill" or _is_paint(value)}


def _is_paint(value: str) -> bool:
    keywords = ("none", "inherit", "initial", "unset", "revert", "url(", "var(")
    return value.lower().startswith(keywords) or parse_color(value) is not None


def _declarations(source: Any) -> list[Any]:
    found = tinycss2.parse_blocks_contents(source, True, True)
    return [each for each in found if each.type == "declaration"]


def _selectors(prelude: Any) -> list[Any]:
    try:
        return cssselect2.compile_selector_list(prelude)
    except cssselect2.SelectorError:  # a browser drops such a rule too
        return []


def _screen_rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "import":
            note("a style sheet outside the file is not loaded")
        elif rule.type == "at-rule" and rule.content and _applies(rule):
            yield from _screen_rules(tinycss2.parse_rule_list(rule.content, True, True))


def _applies(rule: Any) -> bool:
    if rule.lower_at_keyword == "media":
        return _on_screen(tinycss2.serialize(rule.prelude))
    return rule.lower_at_keyword in ("layer", "supports")


def _on_screen(queries: str) -> bool:
    if re.search("width|height", queries):
        note("CSS that depends on the window's size is left out")
    return any(_ON_SCREEN.fullmatch(query.strip()) for query in queries.lower().split(","))


def _with_variables(value: str, style: Style) -> str:
    def filled_in(found: re.Match[str]) -> str:
        return style.get(found[1].lower(), found[2] or "").strip()

    added = sum(len(filled_in(found)) for found in _VARIABLE.finditer(value))
    limits.require(added, _LONGEST_VALUE, "characters in a CSS value")
    return _VARIABLE.sub(filled_in, value)
