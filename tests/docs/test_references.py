"""What the running text names exists: pages, anchors, files, options, functions and benchmarks."""

import argparse
import importlib
import re
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import pytest

import mixbn
from mixbn_dashboard.cli import COMMANDS
from tests.docs import manual
from tests.docs.manual import README, ROOT

every_page = pytest.mark.parametrize("page", manual.PAGES, ids=manual.name_of)
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
_BENCHMARK = re.compile(r"python (?:-m )?(benchmarks[\w./]+?)(?:\.py)?(?: |$)")
NOT_IMPORTED = {"benchmarks.accuracy": "it needs tigramite, which is no dependency"}


@cache
def options_of(command):
    parser = argparse.ArgumentParser()
    COMMANDS[command].add_arguments(parser)
    return {flag: action for action in parser._actions for flag in action.option_strings}


def benchmark_flags(module):
    """Benchmarks take minutes, and many need outside data, so they are imported but not run."""
    if module not in NOT_IMPORTED:
        importlib.import_module(module)
    source = (ROOT / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
    assert '__name__ == "__main__"' in source
    return set(re.findall(r'add_argument\(\s*"(--[a-z-]+)"', source))


@every_page
def test_links_and_anchors_resolve(page):
    for link in manual.links(page):
        address = urlsplit(link)
        if not address.scheme:
            target = (page.parent / address.path).resolve() if address.path else page
            assert target.exists(), link
            assert not address.fragment or address.fragment in manual.anchors(target), link


def test_the_readme_lists_every_page_and_every_image_is_shown():
    table = README.read_text(encoding="utf-8").partition("## Manual")[2]
    pages = (page.relative_to(ROOT).as_posix() for page in manual.PAGES if page != README)
    assert [page for page in pages if f"]({page})" not in table] == []
    shown = {PurePosixPath(link).name for page in manual.PAGES for link in manual.links(page)}
    assert {image.name for image in (ROOT / "docs/images").iterdir()} <= shown


@every_page
def test_commands_and_options_in_the_text_exist(page):
    known, loose = {flag for command in COMMANDS for flag in options_of(command)}, set()
    for code in manual.inline_code(page):
        flags = set(_FLAG.findall(code))
        if benchmark := _BENCHMARK.match(code):
            own = benchmark_flags(benchmark[1].replace("/", "."))
            assert flags <= own, code
            known |= own
        elif command := re.match(r"mixbn ([a-z]+)", code):
            assert flags <= set(options_of(command[1])), code
        elif not code.startswith("dask "):
            loose |= flags
    assert loose - known == set()


@every_page
def test_names_and_paths_in_the_text_exist(page):
    for code in manual.inline_code(page):
        if name := re.match(r"mixbn\.(\w+)", code):
            assert hasattr(mixbn, name[1]) or importlib.import_module(name[0])
        elif re.fullmatch(r"(tests|benchmarks|engine|dashboard|assets|docs|\.ci)/[\w./]*", code):
            assert (ROOT / code).exists(), code


def test_the_table_of_options_has_their_choices_with_the_default_first():
    text = (ROOT / "docs/interface.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `--([a-z-]+)` \| (`.*) \|$", text, re.MULTILINE))
    assert {"mode", "prior", "sampler"} <= set(rows)
    for flag, cell in rows.items():
        declared, listed = mixbn.Settings.param[flag], re.findall(r"`([\w-]+)`", cell)
        assert listed[0] == declared.default
        assert set(listed) == set(declared.objects)
