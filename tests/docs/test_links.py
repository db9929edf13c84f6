"""The manual holds together: its links lead somewhere, and the files and functions that it names exist."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/**/*.md")]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield ((page.parent / path).resolve() if path else page), anchor


class Links(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        broken = [
            f"{page.name}: {target.name}#{anchor}"
            for page in PAGES
            for target, anchor in links_of(page)
            if not target.exists() or (anchor and anchor not in anchors_of(target))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        listed = {target for target, _ in links_of(ROOT / "README.md")}
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if page not in listed], [])

    def test_every_file_that_is_named_exists(self):
        pattern = r"`((?:src|tests|tools|bench|include|examples|cmake|python)/[\w./-]*)`"
        named = [(page.name, path) for page in PAGES for path in re.findall(pattern, page.read_text())]
        # A name in capitals is a placeholder, and an installed tree has an include folder of its own.
        named = [(page, path) for page, path in named if not re.search("NAME|^include/weft-ggml", path)]
        self.assertGreater(len(named), 20)
        self.assertEqual([(page, path) for page, path in named if not (ROOT / path).exists()], [])

    def test_every_name_of_the_api_exists(self):
        sources = [file for folder in ("include", "src", "tests") for file in (ROOT / folder).rglob("*.[ch]")]
        known = {name for file in sources for name in re.findall(r"\bweft_\w+", file.read_text())}
        named = [
            (page.name, name) for page in PAGES for name in re.findall(r"`(weft_[a-z0-9_]+)[`(]", page.read_text())
        ]
        self.assertGreater(len(named), 20)
        self.assertEqual([(page, name) for page, name in named if name not in known], [])
