import json
import shlex
import sys

import pytest

from dronewatch.errors import DronewatchError
from dronewatch.outputs import program
from dronewatch.outputs.mqtt_login import PASSWORD_VARIABLE
from dronewatch.outputs.outbox import Outbox
from dronewatch.outputs.program import Program


def python(code, *arguments):
    return shlex.join([sys.executable, "-S", "-c", code, *map(str, arguments)])


def test_no_shell_reads_the_command_or_the_event(tmp_path, event, monkeypatch, capfd, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(PASSWORD_VARIABLE, "hush")
    code = f"import os, sys; print(sys.argv[1:], input(), os.getenv({PASSWORD_VARIABLE!r}))"
    output = Program(python(code) + " $(touch${IFS}a) > b")
    output.send([message := event(label="`touch c`; ü")])
    line = json.dumps(message, sort_keys=True)
    assert capfd.readouterr() == ("", f"['$(touch${{IFS}}a)', '>', 'b'] {line} None\n")
    assert "No shell is used" in caplog.text and not list(tmp_path.iterdir())


def test_a_program_that_hangs_or_fails_costs_no_other_event(tmp_path, event, monkeypatch, caplog):
    script = tmp_path / "on event"
    script.write_text(
        "#!/bin/sh\nread line\ncase $line in *hang*) sleep 100;; *fail*) exit 3;; esac\n"
        'echo "$line" >>"$0.log"\n'
    )
    script.chmod(0o755)
    monkeypatch.setattr(program, "TIMEOUT", 1)
    outbox = Outbox(output := Program(str(script)), pytest.fail)
    outbox.open()
    for label in "hang", "fail", "first", "second":
        outbox.put(output.encode(event(label=label)))
    outbox.close(60)
    lines = (tmp_path / "on event.log").read_text().splitlines()
    assert [json.loads(one)["label"] for one in lines] == ["first", "second"]
    assert "was killed" in caplog.text and "exit code 3" in caplog.text


def test_a_backlog_loses_only_updates_that_are_out_of_date(event, capfd):
    backlog = [event(1), event(1, "updated"), event(2, "updated"), event(1, "gone"), event(3)]
    Program("cat").send(backlog.copy())
    assert list(map(json.loads, capfd.readouterr().err.splitlines())) == [backlog[0], *backlog[2:]]


@pytest.mark.parametrize(
    ("script", "advice"), [("#!/bin/sh\nkill -TERM $$", "Terminated"), ("echo", "start with #!")]
)
def test_a_failure_is_logged_and_not_repeated(tmp_path, event, caplog, script, advice):
    (path := tmp_path / "script").write_text(script)
    path.chmod(0o755)
    Program(str(path)).send(batch := [event()])
    assert advice in caplog.text and not batch


@pytest.mark.parametrize("command", ["", "no-such-program", "cat 'open", __file__])
def test_what_cannot_run_is_refused_at_once(command):
    with pytest.raises(DronewatchError, match=r"no program|closing quotation"):
        Program(command)
