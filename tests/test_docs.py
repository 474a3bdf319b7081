"""Runs each page's Python blocks in order, in one namespace and an empty folder.

A block after `<!-- file: NAME -->` is written to NAME instead. One after `<!-- needs: MODULE -->`
is left out where that module is missing. The folder holds a copy of `examples/`.
"""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(?:<!-- (file|needs): (\S+) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    before = set(sys.modules)
    yield tmp_path
    for name in sys.modules.keys() - before:
        if str(tmp_path) in str(vars(sys.modules[name]).get("__file__")):
            del sys.modules[name]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=name_of
)
def test_examples_run(page, folder, monkeypatch):
    text, module = page.read_text("utf-8"), ModuleType("page")
    # Dataclasses and pickle look their classes' module up by name.
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for block in BLOCK.finditer(text):
        marker, value, language, body = block.groups()
        if marker == "file":
            (folder / value).parent.mkdir(parents=True, exist_ok=True)
            (folder / value).write_text(body, "utf-8")
        elif language == "python" and (marker != "needs" or find_spec(value)):
            padding = "\n" * text.count("\n", 0, block.start(4))
            exec(compile(padding + body, page, "exec"), vars(module))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
