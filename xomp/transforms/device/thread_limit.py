"""`omp-limit-target-threads`: `thread_limit` on a target becomes that of the teams inside it.

A region without teams is one team, so it gets an `omp.teams` that says so.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Block, Region
from xdsl.passes import ModulePass

from xomp.dialects import omp
from xomp.dialects.symbols import Symbols
from xomp.rewrite import Builder


def _wrap_in_one_team(target: omp.TargetOp, symbols: Symbols) -> omp.TeamsOp:
    body = Region()
    target.region.move_blocks(body)
    old = body.blocks[0]
    target.region.add_block(entry := Block(arg_types=old.arg_types))
    for argument, new in zip(old.args[::-1], entry.args[::-1], strict=True):
        argument.replace_all_uses_with(new)
        old.erase_arg(argument)
    b = Builder(symbols, entry, target.location)
    teams = omp.TeamsOp.of(num_teams_upper=b.const(1, i32), region=body, location=target.location)
    b.insert(teams)
    b.insert(omp.TerminatorOp.of(location=target.location))
    return teams


@dataclass(frozen=True)
class LimitTargetThreadsPass(ModulePass):
    name = "omp-limit-target-threads"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        symbols = Symbols(op)
        for target in [each for each in op.walk() if isinstance(each, omp.TargetOp)]:
            limit = target.thread_limit
            if limit is None:
                continue
            teams = next((each for each in target.walk() if isinstance(each, omp.TeamsOp)), None)
            teams = teams or _wrap_in_one_team(target, symbols)
            target.set_clause("thread_limit", ())
            inside = target.bind("host_eval_vars", limit)
            if teams.thread_limit is None:
                teams.set_clause("thread_limit", [inside])
            else:
                b = Builder.before(teams, symbols)
                both = b.resize(teams.thread_limit, inside.type), inside
                teams.set_clause("thread_limit", [b.min(*both)])
