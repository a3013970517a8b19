"""The IR and the log in docs/architecture.md are those of its program."""

import re
from pathlib import Path

import xomp as api

PAGE = (Path(__file__).parents[1] / "docs/architecture.md").read_text()
VALUE = re.compile(r"(?<!\w)%(\w+)")


def assert_shows(excerpt, text):
    """Its lines come in order. `...` is any text, and each value is one value throughout."""
    values, lines = {}, iter(text.splitlines())

    def as_pattern(piece):
        if not (value := VALUE.fullmatch(piece)):
            return ".*" if piece == "..." else re.escape(piece)
        return values.get(value[1]) or rf"(?P<{value[1]}>%\w+)"

    for shown in excerpt.splitlines():
        seen, pattern = set(), ""
        for piece in re.split(r"(\.\.\.|(?<!\w)%\w+)", shown.strip().replace(" ... ", "...")):
            is_repeat = VALUE.fullmatch(piece) and piece in seen and piece[1:] not in values
            pattern += f"(?P={piece[1:]})" if is_repeat else as_pattern(piece)
            seen.add(piece)
        found = next(filter(None, (re.search(f"{pattern}$", line) for line in lines)), None)
        assert found, shown
        values |= found.groupdict()


def test_each_step_is_real(xomp, tmp_path):
    (source := tmp_path / "bag.f90").write_text(re.search(r"```fortran\n([^`]*)", PAGE)[1])
    *steps, (_, log) = re.findall(r"```\w+\n// (.*)\n([^`]*)", PAGE)
    assert len(steps) > 5
    program = api.load(source)
    for title, excerpt in steps:
        stage = title.partition("After ")[2]
        assert_shows(excerpt, str(program.lower(until=stage) if stage else program))
    assert_shows(log, xomp("run", source, env={"LIBOMPTARGET_INFO": 40}).stderr)
