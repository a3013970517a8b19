"""The explanation as it is shown in a terminal."""

from collections.abc import Iterator, Sequence

from xomp.tools.explain.maps import Map
from xomp.tools.explain.regions import Region, Statement

_OPERANDS = {
    "loop_lower_bounds": "loop from",
    "loop_upper_bounds": "loop to",
    "loop_steps": "loop step",
    "num_teams_lower": "num_teams from",
    "num_teams_upper": "num_teams",
}
_ROLES = {"descriptor": "descriptor", "partial": "only these members", "value": "by value"}
"""What to show in place of a map type."""


def as_text(regions: Sequence[Region]) -> str:
    blocks = ["\n".join(map(_printable, _lines(region))) for region in regions]
    return "\n\n".join(blocks) or "no target regions"


def _printable(line: str) -> str:
    """Source text must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line.rstrip())


def _lines(region: Region) -> Iterator[str]:
    yield _quote(region.directive, "omp.target")
    yield f"  kernel: {region.kernel.type}, because {region.kernel.reason}"
    if obstacle := region.kernel.obstacle:
        goal = "spmd" if region.kernel.type == "generic" else "spmd_no_loop"
        yield f"  not {goal}, because this {obstacle.does}:"
        yield f"    {_quote(obstacle.statement, obstacle.op)}"
    values = [
        (_OPERANDS.get(each.operand, each.operand), ", ".join(v or "?" for v in each.values))
        for each in region.host_values
    ]
    yield from _table("evaluated on the host", values)
    yield from _table("maps", [row for root in region.maps for row in _rows(root, "", "")])


def _quote(statement: Statement, otherwise: str) -> str:
    place = f"{statement.file}:{statement.line}: " if statement.file else ""
    return place + (statement.text or otherwise)


def _table(title: str, rows: Sequence[tuple[str, ...]]) -> Iterator[str]:
    yield f"  {title}:" if rows else f"  {title}: none"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "    " + "  ".join(map(str.ljust, row, widths))


def _rows(entry: Map, branch: str, indent: str, name: str = "") -> Iterator[tuple[str, ...]]:
    size = f"{entry.size} bytes" if entry.size else "" if entry.role == "partial" else "? bytes"
    yield branch + (name or entry.name), _map_type(entry), size
    for child in entry.children:
        fork, trunk = ("`- ", "   ") if child is entry.children[-1] else ("|- ", "|  ")
        yield from _rows(
            child, indent + fork, indent + trunk, "data" * (entry.role == "descriptor")
        )


def _map_type(entry: Map) -> str:
    motion = tuple(flag for flag in entry.flags if flag in ("to", "from"))
    words = [_ROLES.get(entry.role) or "".join(motion) or "alloc"]
    if entry.clause != "map":
        words = [entry.clause]
    elif entry.role != "value":
        words += [flag for flag in entry.flags if flag not in motion]
    if entry.mapper:
        words.append(f"mapper {entry.mapper}" + " (as above)" * entry.is_repeat)
    return ", ".join(words)
