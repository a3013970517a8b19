"""One variable in one role on one construct: its statements, and what they must give."""

from dataclasses import dataclass

from .sharing import BY_NAME, FIRST, FULFIL, INDEX, READ, REPLACE, Operator, Role
from .variables import Part, Variable


@dataclass(frozen=True)
class Use:
    site: object
    role: Role
    variable: Variable
    part: Part | None = None
    operator: Operator | None = None
    names_block: bool = False

    @property
    def behaviour(self):
        """The role whose steps it takes, which 5.1.1 decides where no clause names it."""
        site, home = self.site, self.variable.home
        if self.role.name != "implicit":
            return self.role
        is_task = site.has("task", "taskloop") and not site.has("parallel")
        is_enclosed = site.outer and not site.is_orphaned
        is_captured = is_task and not is_enclosed and not home.is_static
        return BY_NAME[site.default or ("firstprivate" if is_captured else "shared")]

    @property
    def steps(self):
        # The iterations of `loop` run in any order, so none may spoil the copy of another.
        if self.behaviour.copy == "initialised" and self.site.has("loop"):
            return (READ,)
        return self.behaviour.steps

    @property
    def sequel(self):
        """What follows the construct: in each thread of `single`, or after making each task."""
        if "copyprivate" in self.role.name:
            return (READ,)
        if self.role.name == "detach outside":
            return (FULFIL,)
        is_captured = self.site.has("task") and self.behaviour.name == "firstprivate"
        return (REPLACE,) * is_captured

    def spell(self, template, k=""):
        v, row = self.variable, f"mod({k}, 5) + 1"
        element, operand = v.text + self.part.element.format(k=k), f"{v.type.pool}({row}, 1)"
        assign = f"{v.shape.lower} =>" if v.is_pointer else " ="
        fields = {"name": v.name, "item": v.block if self.names_block else v.name, "whole": v.text}
        fields |= {"part": v.text + self.part.section, "element": element, "operand": operand}
        fields |= {"window": v.window(row), "replace": f"{v.text}{assign} {v.window(row)}"}
        fields |= {"k": k, "units": self.site.units, "got": f"{v.name}_got({k})"}
        fields |= {
            "allocation": v.allocation,
            "three": f"(-{v.text}{self.part.element.format(k=0)})",
        }
        fields["shared"] = f"shared({v.name})" * self.site.accepts("shared")
        if self.operator:
            fields["operator"] = self.operator.name
            fields["updated"] = self.operator.of(element, operand)
            fields["all_updated"] = self.operator.of(v.text, v.window(row))
        return template.format(**fields)

    def statements(self, steps, k):
        lines = [line for step in steps for line in self.spell(step.text, k).splitlines()]
        if lines and "optional" in self.variable.home.attribute and "scan" not in self.role.name:
            return [f"if (present({self.variable.name})) then", *lines, "end if"]
        return lines

    def outcome(self):
        """The cells of the original after the construct, and what each unit saw."""
        site, role, v = self.site, self.behaviour, self.variable
        original, got = v.values(FIRST), [v.type.value(0)] * site.witnesses
        if v.is_absent:
            return [], got
        if "detach" in role.name:
            return [None], got
        for k in range(1, site.units + 1):
            copies = {"none": original, "initialised": [*original]}
            cells = copies.get(role.copy, [None] * len(original))
            for step in self.steps:
                step.run(self, cells, got, k)
            for step in self.sequel if site.has("task") else ():
                step.run(self, original, got, k)
        for thread in range(1, site.witnesses + 1) if "copyprivate" in role.name else ():
            READ.run(self, cells, got, thread)
        if INDEX in role.steps:
            return [self._final_index(original[0])], got
        return cells if role.is_copied_out else original, got

    def _final_index(self, before):
        site, after = self.site, self.site.trips[-1] + 1
        if self.role.name == "last index":
            return after
        if not site.has("simd", "loop"):
            return before
        # Whether a combined construct copies it out of each of its leaves is not specified.
        is_shared = not (site.is_called_by_team and self.variable.is_per_call)
        return after if len(site.leaves) == 1 and is_shared else None
