import json
import shlex
import sys

import pytest

from dronewatch.errors import DronewatchError
from dronewatch.outputs import program
from dronewatch.outputs.mqtt import PASSWORD_VARIABLE
from dronewatch.outputs.outbox import Outbox
from dronewatch.outputs.program import Program


def python(code, *arguments):
    return shlex.join([sys.executable, "-S", "-c", code, *map(str, arguments)])


def test_no_shell_reads_the_command_or_the_event(tmp_path, event, monkeypatch, capfd, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(PASSWORD_VARIABLE, "hush")
    code = f"import os, sys; print(sys.argv[1:], input(), os.getenv({PASSWORD_VARIABLE!r}))"
    output = Program(python(code) + " $(touch${IFS}a) > b")
    output.send([line := output.encode(event(label="`touch c`; ü"))])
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


@pytest.mark.parametrize("command", ["", "no-such-program", "cat 'open", __file__])
def test_what_cannot_run_is_refused_at_once(command):
    with pytest.raises(DronewatchError, match=r"no program|closing quotation"):
        Program(command)
