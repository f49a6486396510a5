import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest

import ashfield

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_every_example_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        exec(example, names)


def test_every_example_in_a_docstring_gives_what_it_shows():
    modules = [importlib.import_module(f"ashfield.{module.name}") for module in pkgutil.iter_modules(ashfield.__path__)]
    names = {"np": np, "World": ashfield.World}
    results = [doctest.testmod(module, extraglobs=names) for module in [ashfield, *modules]]
    assert sum(result.failed for result in results) == 0 and sum(result.attempted for result in results) > 25
