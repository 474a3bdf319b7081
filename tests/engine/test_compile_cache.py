import os
import subprocess
import sys

import pytest

FILES = {
    "settings": "BONUS = 100\n",
    "helper": """
from elevator_engine.compiler import kernel

@kernel
def scale(x: int) -> int:
    return 2 * x
""",
    "main": """
from elevator_engine.compiler import Entry
from helper import scale
from settings import BONUS

@Entry
def tiny(x: int) -> int:
    '''A tiny sum.'''
    return scale(x) + BONUS

print(tiny.compiled(5))
""",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)
    return tmp_path


def start(project, cache="cache"):
    return subprocess.Popen(
        [sys.executable, "main.py"],
        cwd=project,
        env=os.environ | {"ELEVATOR_ENV_CACHE": str(project / cache)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """The answer, and what the process said on the way."""
    answer, said = process.communicate(timeout=120)
    assert process.returncode == 0, said
    return int(answer), said


def test_two_processes_compile_at_once_and_a_third_reuses_their_work(project):
    results = [finish(process) for process in [start(project), start(project)]]
    assert [answer for answer, _ in results] == [110, 110]
    assert any("compiling a tiny sum" in said for _, said in results)
    assert finish(start(project)) == (110, "")


def test_an_edited_callee_or_constant_is_compiled_afresh(project):
    assert finish(start(project))[0] == 110
    (project / "helper.py").write_text(FILES["helper"].replace("2 * x", "30 * x"))
    assert finish(start(project))[0] == 250
    (project / "settings.py").write_text("BONUS = 1000\n")
    assert finish(start(project))[0] == 1150


def test_code_imported_before_an_edit_is_not_cached_as_the_edited_code(project):
    edited = FILES["helper"].replace("2 * x", "30 * x")
    edit = f"import pathlib; pathlib.Path('helper.py').write_text({edited!r})"
    (project / "main.py").write_text(FILES["main"].replace("print(", f"{edit}\nprint("))
    assert [finish(start(project))[0] for _ in range(2)] == [110, 250]


def test_a_cache_that_cannot_be_written_is_only_slow(project):
    answer, said = finish(start(project, cache="main.py/cache"))
    assert answer == 110
    assert "set ELEVATOR_ENV_CACHE" in said
