import re
from functools import partial
from operator import add
from pathlib import Path

import pytest

import mixbn
import mixbn_assets
import mixbn_dashboard
from mixbn_assets.texts import GLOSSARY
from mixbn_dashboard.markup import Html, bold, comma_separated, div, explained, fill, note, table


def test_every_term_referred_to_exists():
    files = [
        *Path(mixbn_dashboard.__file__).parent.rglob("*.py"),
        *mixbn_assets.FOLDER.glob("*.toml"),
    ]
    texts = (file.read_text(encoding="utf-8").replace("[some words](key)", "") for file in files)
    # In code, a link follows a space or a quote, where an index follows a name.
    link = re.compile(r"""(?<![\w\])])\[[^][]+]\(([a-z-]+)\)""")
    used = {key for text in texts for key in link.findall(text)}
    assert len(used) > 20
    assert used <= GLOSSARY.keys()
    explained_settings = [name for entry in GLOSSARY.values() for name in entry.settings]
    assert set(explained_settings) <= mixbn.Settings.declared().keys()


def test_a_link_is_made_only_on_request_and_the_rest_stays_text():
    markup = fill("<p>{} {}</p>", explained("<b> [R & co](r-hat)"), "<i> [x](chain)")
    assert re.findall('data-term="(.*?)".*?>(.*?)</a>', markup) == [("r-hat", "R &amp; co")]
    assert "<b>" not in markup
    assert "<i>" not in markup
    with pytest.raises(KeyError):
        explained("[what](no-such-term)")


def test_a_listed_name_may_have_a_comma_or_quotes():
    assert comma_separated(' a b ,, "c, ""d""",e"f ') == ["a b", 'c, "d"', 'e"f']
    assert comma_separated('"Happy" today, "a,b" , "c') == ['"Happy" today', "a,b", '"c']


@pytest.mark.parametrize(
    "make",
    [
        note,
        bold,
        partial(div, "box"),
        partial(add, Html("<p>")),
        lambda text: table([text], [[text]]),
    ],
)
def test_users_text_stays_text_however_it_is_put_in(make):
    assert "&lt;i&gt;&#x27;{}&quot;" in make("<i>'{}\"")
    assert "<i>" not in make("<i>")
