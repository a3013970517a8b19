"""Draws cases, runs many as one program, and finds which of them went wrong."""

from contextlib import ExitStack
from dataclasses import dataclass
from subprocess import CompletedProcess

from hypothesis import HealthCheck, Phase, given, seed, settings

from tests.lowering import lowered_once
from xomp.driver.options import Options


@dataclass(frozen=True)
class Case:
    body: tuple[str, ...]
    """The lines of a subroutine."""
    expected: tuple[int | None, ...]
    """The numbers that it prints. `None` stands for one that OpenMP leaves undefined."""


def example(strategy, number):
    """One run of Hypothesis for each value, as those of a single run are variations on a few."""
    drawn = []

    @seed(number)
    @settings(
        max_examples=2,  # The first is always the simplest.
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(value):
        drawn.append(value)

    collect()
    return drawn[-1]


def examples(strategy, count, batch):
    return [example(strategy, batch * count + number) for number in range(count)]


def program(module, cases):
    lines = ["module common", *module, "end module"]
    for number, case in enumerate(cases):
        lines += [f"subroutine case{number}", "use common", "implicit none", *case.body, "end"]
    for number in range(len(cases)):
        lines += [f"call case{number}", "print *, ';'", "flush (6)"]
    return "\n".join([*lines, "end", ""])


def _difference(case, output):
    printed = output.split()
    for position, (wanted, found) in enumerate(zip(case.expected, printed, strict=False)):
        if wanted is not None and str(wanted) != found:
            return f"number {position} is {found}, not {wanted}"
    if len(printed) != len(case.expected):
        return f"it printed {len(printed)} numbers, not {len(case.expected)}"
    return None


def _runs(xomp, source, level):
    with ExitStack() as stack:
        try:
            stack.enter_context(lowered_once(source, Options(level=level)))
        except Exception as error:
            return {"lowering": CompletedProcess((), 1, "", repr(error))}
        return {
            engine: xomp(
                "run", "--engine", engine, f"-O{level}", source, env={"OMP_NUM_THREADS": 3}
            )
            for engine in ("native", "interp")
        }


def failures(xomp, folder, module, cases, level):
    """A report for each case that fails, with a program that holds that case alone."""
    source = folder / "cases.f90"
    source.write_text(program(module, cases))
    wrong = {}
    for engine, done in _runs(xomp, source, level).items():
        outputs = done.stdout.split(";")[:-1]
        differences = list(map(_difference, cases, outputs))
        if done.returncode or len(outputs) < len(cases):
            stop = f"status {done.returncode}: {done.stderr}"
            if not 0 < len(outputs) < len(cases) and len(cases) > 1:
                # It may not have compiled at all.
                halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
                found = [
                    each for half in halves for each in failures(xomp, folder, module, half, level)
                ]
                return found or [f"{engine}: {stop}\n{program(module, cases)}"]
            differences[min(len(outputs), len(cases) - 1) :] = [stop]
        for case, difference in zip(cases, differences, strict=False):
            if difference:
                wrong[case] = f"{wrong.get(case, '')}{engine}: {difference}\n"
    return [f"{what}{program(module, [case])}" for case, what in wrong.items()]
