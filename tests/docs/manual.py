"""The manual's pages, taken apart into blocks, inline code, links and headings."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def name_of(page):
    return page.name


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    """Each fenced block's language, its text, and the number of lines above that."""
    fences = (token for token in _tokens(page) if token.type == "fence")
    return [(token.info, token.content, token.map[0] + 1) for token in fences]


def inline_code(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    """Where its links and images point."""
    targets = (token.attrGet("href") or token.attrGet("src") for token in _inline(page))
    return [target for target in targets if target]


def anchors(page):
    """Those that GitHub makes of the headings."""
    tokens = _tokens(page)
    titles = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in titles}
