"""A gmon file for each library that was compiled with -pg and ran."""

import os
import signal

import pytest
from support.tolerance import about

FIRST, SECOND = "first.so.gmon.out", "second.so.gmon.out"


def first_calls(lab, file=FIRST):
    return lab.calls("first_leaf", exe="first.so", files=[file])[0]


def second_calls(lab):
    return lab.calls("other_leaf", exe="second.so", files=[SECOND])[0]


@pytest.mark.parametrize("link", ["-pie", "-no-pie"])
def test_linked_library(lab, link):
    lab.build("full_profile/linked.c", link, lab.build_plugin("libwork.so.1"))
    assert lab.play().stderr == ""
    assert lab.written() == {"gmon.out", "libwork.so.1.gmon.out"}
    library = lab.gprof("libwork.so.1", "libwork.so.1.gmon.out")
    assert library.callers["plugin_leaf"] == {"plugin_call": 1000}
    assert library.calls["plugin_call"] == 1
    assert library.calls["while_unloading"] == 5
    assert library.seconds["plugin_spin"] == about(0.1)
    program = lab.gprof()
    assert program.calls["leaf"] == 300
    assert program.seconds["main"] == about(0.1)


def test_library_without_pg_gets_no_file(lab):
    lab.build("full_profile/linked.c", lab.build_plugin("libwork.so", pg=False))
    lab.play()
    assert lab.written() == {"gmon.out"}


def test_library_that_never_ran_gets_no_file(host):
    host.play("never_calls")
    assert host.written() == {"gmon.out"}


@pytest.mark.parametrize(
    "scenario, status",
    [("keeps_loaded", 0), ("unloads", 0), ("is_terminated", -signal.SIGTERM)],
)
def test_loaded_library(host, scenario, status):
    assert host.play(scenario, status=status).stderr == ""
    assert host.written() == {"gmon.out", FIRST}
    assert first_calls(host) == 1000


def test_calls_in_a_destructor_that_dlclose_runs(host):
    host.play("unloads")
    assert host.calls("while_unloading", exe="first.so", files=[FIRST]) == [5]


def test_library_loaded_at_two_addresses_adds_up(host):
    host.play("reloads_elsewhere")
    assert first_calls(host) == 1000


def test_libraries_that_take_turns_at_one_address_stay_apart(host):
    addresses = host.play("takes_turns", *["./first.so", "./second.so"] * 2).stdout.split()
    assert len(set(addresses)) < len(addresses)
    assert (first_calls(host), second_calls(host)) == (100 + 300, 200 + 400)


def test_they_stay_apart_when_another_thread_makes_the_calls(host):
    host.play("another_thread_calls")
    assert (first_calls(host), second_calls(host)) == (100, 200)


def test_two_threads_load_and_unload_at_once(host):
    host.play("two_threads_load_at_once", env={"GMON2_PROFILE": "full.pb"})
    assert (first_calls(host), second_calls(host)) == (4000, 4000)


def test_their_time_stays_apart(host, sampled):
    host.play("spins_in_turn")
    assert host.gprof("first.so", FIRST).seconds["plugin_spin"] == about(0.08)
    assert host.gprof("second.so", SECOND).seconds["plugin_spin"] == about(0.16)


def test_libraries_of_one_name_in_two_folders_get_a_file_each(host):
    (host.dir / "second.so").rename(host.dir / "elsewhere/first.so")
    host.play("takes_turns", "./first.so", "./elsewhere/first.so")
    assert sorted(first_calls(host, name) for name in host.written() - {"gmon.out"}) == [100, 200]


def test_fork_tree_adds_up_and_a_new_run_replaces(host):
    for _ in range(2):
        host.play("forks")
        assert first_calls(host) == 3100


@pytest.mark.parametrize(
    "env, folder, main",
    [
        ({"GMON_OUT_PREFIX": "elsewhere/run"}, "elsewhere", "run.{pid}"),
        ({"GMON2_OUT": "elsewhere/%e.prof"}, "elsewhere", "prog.prof"),
        ({"PMI_RANK": "2"}, ".", "gmon.out.2"),
        ({"GMON2_OUT": "missing/gmon.out"}, ".", "gmon.out"),
    ],
    ids=["prefix", "chosen", "rank", "fallback"],
)
def test_file_lies_beside_the_main_file_and_takes_its_name(host, env, folder, main):
    main = main.format(pid=host.play("keeps_loaded", env=env).stdout.strip())
    assert host.written(folder) == {main, f"first.so.{main}"}
    assert first_calls(host, f"{folder}/first.so.{main}") == 1000


def test_file_follows_chdir(host):
    host.play("changes_directory")
    assert first_calls(host, f"elsewhere/{FIRST}") == 1000


def test_dump_and_reset_include_libraries(host):
    host.play("dumps")
    assert first_calls(host, "elsewhere/first.so.snapshot") == 1000
    assert first_calls(host) == 7


def test_no_file_is_put_beside_a_fifo(host):
    os.mkfifo(host.dir / "gmon.out")
    reader = os.open(host.dir / "gmon.out", os.O_RDONLY | os.O_NONBLOCK)
    with open(reader, "rb") as fifo:
        assert host.play("unloads").stderr == ""
        assert fifo.read().startswith(b"gmon")
    assert host.written() == set()
