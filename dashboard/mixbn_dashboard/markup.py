"""Users' text, as it is typed and as it is shown."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from markupsafe import Markup

from mixbn_assets.texts import GLOSSARY

_TERM = re.compile(r"\[([^]]+)]\(([a-z-]+)\)")
# Unlike csv.reader, this keeps the quotes of a name like `"Happy" today`.
_LISTED = re.compile(r'\s*"((?:[^"]|"")+)"\s*(?=,|$)|([^,]+)')


def comma_separated(text: str) -> list[str]:
    """A name that has a comma stands in double quotes."""
    parts = (quoted.replace('""', '"') or bare.strip() for quoted, bare in _LISTED.findall(text))
    return [part for part in parts if part]


def with_commas(names: Iterable[str]) -> str:
    """The text that `comma_separated` reads."""
    return ", ".join('"{}"'.format(n.replace('"', '""')) if "," in n else n for n in names)


class Html(Markup):
    """Any plain text that is added to it, or filled into it, is escaped."""

    @classmethod
    def escape(cls, text: Any, /) -> Self:
        """Quotes are spelled as in the figures' SVG, and not in markupsafe's own way."""
        return text if isinstance(text, cls) else cls(html.escape(str(text)))


def fill(template: str, *texts: object) -> Html:
    return Html(template).format(*texts)


def joined(parts: Iterable[object], between: str = "") -> Html:
    return Html(between).join(map(Html.escape, parts))


def div(css_class: str, *contents: object) -> Html:
    return fill('<div class="{}">{}</div>', css_class, joined(contents))


def explained(text: str) -> Html:
    """The program's own text, in which [some words](key) opens that entry of the glossary."""

    def link(match: re.Match[str]) -> str:
        words, key = match.groups()
        template = '<a class="term" href="#" data-term="{}" title="Glossary: {}">{}</a>'
        return fill(template, key, GLOSSARY[key].title, Html(words))

    return text if isinstance(text, Html) else Html(_TERM.sub(link, html.escape(text)))


def title_line(title: str, about: str = "") -> Html:
    """Both are `explained`."""
    return div("heading", fill("<b>{}</b> <span>{}</span>", explained(title), explained(about)))


def notes(texts: Iterable[object], kind: str = "note") -> Html:
    return joined(fill('<p class="{}">{}</p>', kind, text) for text in texts)


def note(text: object, kind: str = "note") -> Html:
    """Nothing, if there is no text."""
    return notes([text] if text else [], kind)


def bold(text: object) -> Html:
    return fill("<b>{}</b>", text)


def bullets(sentences: Iterable[object]) -> Html:
    items = joined(fill("<li>{}</li>", sentence) for sentence in sentences)
    return fill('<ul class="findings">{}</ul>', items)


def empty(headline: str, advice: str) -> Html:
    """What stands where there is nothing to show."""
    return div("empty", fill("<b>{}</b><p>{}</p>", headline, advice))


def table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> Html:
    """A header that starts with # stands over numbers."""
    kinds = ["number" if header.startswith("#") else "" for header in headers]

    def line(tag: str, cells: Iterable[object]) -> str:
        pairs = zip(kinds, map(Html.escape, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} class="{k}">{text}</{tag}>' for k, text in pairs) + "</tr>"

    head = line("th", (header.removeprefix("#") for header in headers))
    return Html(f"<table><thead>{head}</thead>{''.join(line('td', row) for row in rows)}</table>")


def colour_key(colours: Iterable[tuple[str, str]], between: str = "") -> Html:
    """A legend from labels and their colours."""
    template = '<span class="key"><i style="background: {}"></i>{}</span>'
    return joined((fill(template, colour, label) for label, colour in colours), between)


def file_button(name: str, label: str, look: str = "") -> Html:
    template = '<button class="{0}" data-file="{1}" aria-label="{2}" title="{1}">{3}</button>'
    # Many buttons read "PNG", so those are announced by their file's name.
    return fill(template, look, name, label if look else name, label)
