"""Users' text, as it is typed and as it is shown."""

import html
import re
from collections.abc import Iterable, Sequence

from mixbn_assets.texts import GLOSSARY

_TERM = re.compile(r"\[([^]]+)]\(([a-z-]+)\)")
_LISTED = re.compile(r'\s*"((?:[^"]|"")+)"\s*(?=,|$)|([^,]+)')


def comma_separated(text: str) -> list[str]:
    """A name that has a comma stands in double quotes."""
    parts = (quoted.replace('""', '"') or bare.strip() for quoted, bare in _LISTED.findall(text))
    return [part for part in parts if part]


def with_commas(names: Iterable[str]) -> str:
    """The text that `comma_separated` reads."""
    return ", ".join('"{}"'.format(n.replace('"', '""')) if "," in n else n for n in names)


class Safe(str):
    """Markup already, which `fill` leaves as it is."""


def fill(template: str, *texts: object) -> str:
    return template.format(*(t if isinstance(t, Safe) else html.escape(str(t)) for t in texts))


def explained(text: str) -> Safe:
    """The program's own text, in which [some words](key) opens that entry of the glossary."""

    def link(match: re.Match[str]) -> str:
        words, key = match.groups()
        template = '<a class="term" href="#" data-term="{}" title="Glossary: {}">{}</a>'
        return fill(template, key, GLOSSARY[key].title, Safe(words))

    return Safe(_TERM.sub(link, html.escape(text)))


def notes(texts: Iterable[object], kind: str = "note") -> str:
    return "".join(fill('<p class="{}">{}</p>', kind, text) for text in texts)


def empty(headline: str, advice: str) -> str:
    """What stands where there is nothing to show."""
    return fill('<div class="empty"><b>{}</b><p>{}</p></div>', headline, advice)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A header that starts with # stands over numbers."""
    kinds = ["number" if header.startswith("#") else "" for header in headers]

    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (fill("{}", cell) for cell in cells)
        pairs = zip(kinds, texts, strict=True)
        return "<tr>" + "".join(f'<{tag} class="{k}">{text}</{tag}>' for k, text in pairs) + "</tr>"

    head = line("th", (header.removeprefix("#") for header in headers))
    return f"<table><thead>{head}</thead>{''.join(line('td', row) for row in rows)}</table>"


def file_button(name: str, label: str, look: str = "") -> Safe:
    template = '<button class="{0}" data-file="{1}" aria-label="{2}" title="{1}">{3}</button>'
    # Many buttons read "PNG", so those are announced by their file's name.
    return Safe(fill(template, look, name, label if look else name, label))
