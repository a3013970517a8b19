"""`omp-limit-target-threads`: `thread_limit` on a target becomes that of the teams inside it.

A region without teams is one team, so it gets an `omp.teams` that says so.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Block, Region
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.rewrite import Builder, apply_patterns, pattern


def _wrap_in_one_team(target: omp.TargetOp, b: Builder) -> omp.TeamsOp:
    body = Region()
    target.region.move_blocks(body)
    old = body.blocks[0]
    target.region.add_block(entry := Block(arg_types=old.arg_types))
    for argument, new in zip(old.args[::-1], entry.args[::-1], strict=True):
        argument.replace_all_uses_with(new)
        old.erase_arg(argument)
    b = b.at_end(entry)
    teams = omp.TeamsOp.of(num_teams_upper=b.const(1, i32), region=body, location=target.location)
    b.insert(teams)
    b.insert(omp.TerminatorOp.of(location=target.location))
    return teams


@pattern
def move_thread_limit(target: omp.TargetOp, b: Builder) -> None:
    if (limit := target.thread_limit) is None:
        return
    teams = next((each for each in target.walk() if isinstance(each, omp.TeamsOp)), None)
    teams = teams or _wrap_in_one_team(target, b)
    target.set_clause("thread_limit", ())
    limit, b = target.bind("host_eval_vars", limit), b.ahead_of(teams)
    if teams.thread_limit is not None:
        limit = b.min(b.resize(teams.thread_limit, limit.type), limit)
    teams.set_clause("thread_limit", [limit])
    b.changed(target)


PATTERNS = (move_thread_limit,)


@dataclass(frozen=True)
class LimitTargetThreadsPass(ModulePass):
    name = "omp-limit-target-threads"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        apply_patterns(op, PATTERNS)
