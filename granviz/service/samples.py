"""The sample tables that ship with granviz."""

import json
from dataclasses import dataclass
from functools import cache

from granviz.errors import unknown
from granviz.locations import ROOT
from granviz.service import workspaces


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    target: str | None = None


@cache
def samples() -> dict[str, Sample]:
    listed = json.loads((ROOT / "data" / "samples.json").read_text(encoding="utf-8"))
    return {name: Sample(**fields) for name, fields in listed.items()}


def open_sample(name: str) -> workspaces.Workspace:
    if name not in samples():
        raise unknown("sample", name, samples())
    return workspaces.untouched(name, (ROOT / "data" / name).read_bytes(), samples()[name].target)
