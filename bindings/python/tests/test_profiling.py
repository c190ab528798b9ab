"""The profiler speaks of the user's own Python lines."""

import inspect
import json
import re
import threading

import numpy as np
import pytest

import lazulite as lz
from support import run_program


def here():
    return f"{__file__}:{inspect.currentframe().f_back.f_lineno}"


def rows_of(profile, kind):
    return [row for row in profile.rows if row.kind == kind]


@pytest.mark.usefixtures("small_work_on_device")
def test_a_kernel_has_its_line_its_calls_and_its_bytes(every_device):
    x = lz.arange(1 << 14, dtype="float32")
    lz.eval(x)
    with lz.profile() as profile:
        for _ in range(3):
            y, line = lz.tanh(x * 2 + 1), here()
            lz.eval(y)
    (row,) = rows_of(profile, "kernel")
    assert (row.name, row.where, row.device) == ("mul_add_tanh", line, every_device.name)
    assert (row.calls, row.bytes, row.launches_saved) == (3, 3 * 2 * x.nbytes, 6)
    assert sum(profile.parts.values()) == pytest.approx(profile.wall_seconds, rel=0.02)
    assert [device.name for device in profile.devices] == [every_device.name]
    assert profile.verdict in " ".join(str(profile).split())


@pytest.mark.usefixtures("small_work_on_device")
def test_the_line_is_the_users_through_the_package_and_through_numpy():
    x = lz.ones((40, 40))
    with lz.profile() as profile:
        norm, line = np.linalg.norm(lz.cov(x)), here()
        _, read_line = float(norm), here()
    assert {row.where for row in rows_of(profile, "kernel") + rows_of(profile, "gemm")} == {line}
    assert [row.where for row in rows_of(profile, "download")] == [read_line]


@pytest.mark.usefixtures("small_work_on_device")
def test_profiles_nest_and_survive_an_exception():
    x = lz.arange(9000)
    lz.eval(x)
    with lz.profile() as outer:
        with pytest.raises(KeyError), lz.profile() as inner, lz.region("failing"):
            lz.eval(x + 1)
            raise KeyError
        lz.eval(x * x)
    assert [len(rows_of(each, "kernel")) for each in (inner, outer)] == [1, 2]
    assert [row.name for row in rows_of(outer, "region")] == ["failing"]


def test_a_running_profile_cannot_be_read():
    with lz.profile() as profile, pytest.raises(ValueError, match="running"):
        profile.to_dict()
    assert profile.bound == "nothing"


def test_regions_reenter_on_several_threads():
    @lz.region("descent")
    def descend(depth):
        return descend(depth - 1) if depth else lz.eval(lz.arange(9) + 1)

    threads = [threading.Thread(target=descend, args=(2,)) for _ in range(4)]
    with lz.profile() as profile:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert sum(row.calls for row in rows_of(profile, "region") if row.name == "descent") == 12


@pytest.mark.usefixtures("small_work_on_device")
def test_odd_names_stay_text(tmp_path):
    name, file = 'a "quoted"\nrégion \\', 'odd "file"\n\udcff.py'
    with lz.profile(tmp_path / "trace.json") as profile, lz.region(name):
        exec(compile("lz.eval(lz.arange(9000) * 2)", file, "exec"))
    assert [row.name for row in rows_of(profile, "region")] == [name]
    assert re.fullmatch(r'odd "file"\n.+\.py:1', rows_of(profile, "kernel")[0].where)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert name in [event["name"] for event in events]


def test_a_trace_that_cannot_be_written_is_a_warning(tmp_path):
    path = tmp_path / "absent" / "trace.json"
    with pytest.warns(RuntimeWarning, match="absent") as caught, lz.profile(path) as profile:
        total = lz.arange(4).sum()
    assert (int(total), caught[0].filename) == (6, __file__)
    with pytest.raises(OSError, match="absent"):
        profile.save_trace(path)


def test_an_unchanged_program_reports_at_exit():
    program = """
        import os, lazulite as lz
        os.dup2(1, 2)
        print(lz.sin(lz.arange(9000.0)).sum() > 0, flush=True)
        left_pending = lz.arange(9000) * 3
    """
    assert "<string>:4" in run_program(program, LAZULITE_PROFILE="1")


def test_explain_gives_a_graph():
    x = lz.array(np.ones((80, 80)))
    graph = lz.explain(lz.tanh(x @ x), format="dot")
    assert graph.startswith("digraph")
    assert "tanh" in graph
    with pytest.raises(ValueError, match="svg"):
        lz.explain(x, format="svg")
