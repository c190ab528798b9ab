"""The comparison with other libraries runs, and counts no figure whose values are wrong."""

import json
from xml.etree import ElementTree

import pytest

from support import REPOSITORY, run_python

FOLDER = REPOSITORY / "benchmarks" / "python"


def test_it_writes_a_table_the_figures_and_a_chart(tmp_path):
    for package in "matplotlib", "numexpr":
        pytest.importorskip(package)
    chosen = "--peers lazulite@cpu numpy numexpr --workloads adam softmax leapfrog --shrink 64"
    printed = run_python(FOLDER / "peers.py", *chosen.split(), "--out", tmp_path)
    figures = json.loads((tmp_path / "results.json").read_text())["figures"]["full"]
    assert [len(figures[name]) for name in ("adam", "softmax", "leapfrog")] == [3, 3, 2]
    assert all(each["step_us"] > 0 for peers in figures.values() for each in peers.values())
    assert printed.strip() == (tmp_path / "results.md").read_text().strip()
    assert "softmax" in "".join(ElementTree.parse(tmp_path / "results.svg").getroot().itertext())


@pytest.mark.parametrize("size", ["full", "odd"])
def test_every_workload_is_checked(size, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import libraries
    import measure
    import peers

    monkeypatch.setattr(measure, "median_seconds", lambda run: 1.0)
    bench = measure.Bench(libraries.Lazulite("cpu"))
    for case in peers.chosen_cases(["all"], [size], shrink=512):
        right = measure.reference(case)
        assert "failure" not in bench.steady(case, right), case
        wrong = [*right[:-1], right[-1] * 1.1]
        assert "wrong values" in bench.steady(case, wrong)["failure"], case


def test_whole_programs_give_a_table(small_work_on_host):
    chosen = "metropolis --device cpu --repeats 1 --columns again launches"
    head, _, row, mean = run_python(FOLDER / "whole_programs.py", *chosen.split()).splitlines()
    assert head.replace("|", "").split() == ["Program", "NumPy,", "ms", "again", "launches"]
    name, _, ratio, launches = row.replace("|", "").split()
    assert (name, launches) == ("metropolis", "0")
    assert mean.replace("|", "").split() == ["geometric", "mean", ratio]


def test_a_whole_program_with_a_wrong_value_gets_no_figure(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(FOLDER)
    import whole_programs

    def run_python(settings, *arguments):
        return json.dumps({"seconds": 1, "value": 1.01 if "lazulite" in arguments else 1})

    monkeypatch.setattr(whole_programs, "run_python", run_python)
    with pytest.raises(SystemExit, match=r"newton gives 1\.01"):
        whole_programs.compare("newton", "cpu", 1, tmp_path)


def test_every_everyday_call_gets_a_ratio(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import calls

    printed = run_python(FOLDER / "calls.py", "--device", "cpu", "--shrink", "4096", *calls.CALLS)
    rows = [line.strip("| ").split("|") for line in printed.splitlines()[2:]]
    assert [row[0].strip() for row in rows] == [*calls.CALLS, "geometric mean"]
    assert all(float(row[-1]) >= 0 for row in rows), printed
