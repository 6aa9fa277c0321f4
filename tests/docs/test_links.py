"""The pages link only to what exists, and cite no commit."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    """The page without its blocks of code, where a # starts no heading."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The headings' anchors as GitHub makes them, which numbers a heading that recurs."""
    found = []
    for heading in re.findall(r"(?m)^#+ (.+)", prose(page)):
        words = re.sub(r"\]\(.*?\)|[^\w\- ]", "", heading.strip().lower())
        found.append(words.replace(" ", "-"))
    return {*found, *(f"{name}-{n}" for name in found for n in range(1, found.count(name)))}


def links(page):
    """Each relative link or image, as the file and the anchor that it points to."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[.+\]: +(\S+)", text):
        if not re.match(r"\w+:", link):
            path, _, anchor = unquote(link).partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        link
        for link, file, anchor in links(page)
        if not file.exists() or (anchor and not (file.is_file() and anchor in anchors(file)))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    linked = {file for _, file, _ in links(PAGES[0])}
    assert not [page for page in PAGES[1:] if page.resolve() not in linked]


@each_page
def test_no_page_cites_a_commit(page):
    # Digits alone are a number, and letters alone a word, unless they are called a commit.
    hashes = r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}\b|[Cc]ommit[\s/`]+[0-9a-f]{7,40}\b"
    assert not re.findall(hashes, page.read_text(encoding="utf-8"))
