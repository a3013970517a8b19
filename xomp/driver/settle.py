"""The link's check of what each unit assumed about the others, and the cure where it was wrong."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from io import BytesIO

from xomp.abi.names import IS_OURS, MAY_UNMAP_FOR_OTHERS
from xomp.backend.tools import ToolError
from xomp.driver import cache
from xomp.driver.imports import Imports, find_imports
from xomp.driver.jobs import run_jobs
from xomp.driver.options import Options
from xomp.driver.plan import COMMON_SIZE, INITIALISED_SIZE, Plan, host_only_among
from xomp.driver.record import Facts, Record, read_records


class Program:
    """The units of one link, and those of the shared libraries that it uses."""

    def __init__(self, units: Sequence[Record], shared: Sequence[Record] = ()) -> None:
        self.units = {unit.name: unit for unit in units}
        self._shared = shared
        self.defined = {name for unit in self.records for name in unit.defines}
        self._imports = {name: self._imports_of(unit) for name, unit in self.units.items()}

    @property
    def records(self) -> list[Record]:
        return [*self.units.values(), *self._shared]

    def _imports_of(self, unit: Record) -> Imports:
        others = [each.offers for each in self.records if each.name != unit.name]
        return find_imports(unit, lambda want: others)

    def lacks_device_versions(self) -> bool:
        """Whether a kernel needs a procedure that a unit defines and does not offer."""
        return any(not self.defined.isdisjoint(each.missing) for each in self._imports.values())

    def defines_twice(self) -> bool:
        return sum(len(unit.defines) for unit in self.records) > len(self.defined)

    def _facts(self) -> dict[str, dict[str, list[str]]]:
        """For each topic, the values that each unit has told."""
        facts: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for unit in self.records:
            for topic, values in unit.told.items():
                facts[topic][unit.name] = values
        for name in self._ours:
            facts[IS_OURS.format(name)][""] = []
        return facts

    @cached_property
    def _ours(self) -> set[str]:
        """The procedures of those units whose calls all stay among such units."""
        units = list(self.units.values())
        while True:
            names = {name for unit in units for name in unit.defines}
            if len(kept := [unit for unit in units if names.issuperset(unit.calls)]) == len(units):
                return names
            units = kept

    def _stale(self) -> dict[str, Plan]:
        facts, plans = self._facts(), dict[str, Plan]()
        for name, unit in self.units.items():
            known: Facts = {}
            for topic in unit.asked:
                if told := [values for teller, values in facts[topic].items() if teller != name]:
                    known[topic] = sorted({value for values in told for value in values})
            imports = self._imports[name]
            plan = Plan(imports, host_only_among(imports.missing, unit, self.defined), known)
            if (plan.digest, plan.known) != (unit.imports, unit.known):
                plans[name] = plan
        return plans

    def settle(self) -> list[bytes]:
        """Gives new objects for the units whose own objects will not do."""
        self._check_devices()
        objects: dict[str, bytes] = {}
        # What a unit tells may depend on what it knows.
        while plans := self._stale():
            for name, code in _compile_again(self.units, plans).items():
                objects[name] = code
                (self.units[name],) = records_of(code)
        self._check_common_blocks()
        return list(objects.values())

    def _check_devices(self) -> None:
        users = {unit.device: unit.source for unit in reversed(self.records) if unit.device}
        if len(users) > 1:
            listed = ", ".join(f"{source} for '{device}'" for device, source in users.items())
            raise ToolError.general(f"objects for different devices cannot be mixed: {listed}")

    def _check_common_blocks(self) -> None:
        facts, sources = self._facts(), {unit.name: unit.source for unit in self.records}
        for name in self.defined:
            for owner, (room,) in facts[INITIALISED_SIZE.format(name)].items():
                for user, (size,) in facts[COMMON_SIZE.format(name)].items():
                    if int(size) > int(room):
                        message = f"the common block '{name}' is larger than its initialised form"
                        raise ToolError.at(f"{sources[user]}:1:1", f"{message} in {sources[owner]}")

    def may_launch_directly(self) -> bool:
        """Not if code in another language might unmap data from a thread of its own."""
        called = {"main", *(name for unit in self.records for name in unit.calls)}
        return called <= self.defined or not self._facts()[MAY_UNMAP_FOR_OTHERS]


def records_of(code: bytes) -> list[Record]:
    return read_records(BytesIO(code))


def _compile_again(units: dict[str, Record], plans: dict[str, Plan]) -> dict[str, bytes]:
    # A unit's name stands for its options and its FIR.
    keys = {
        name: cache.key_of(name, plan.digest, plan.known, units[name].asked, cache.compiler_key())
        for name, plan in plans.items()
    }
    found = {name: code for name, key in keys.items() if (code := cache.load(key))}
    if found.keys() == plans.keys():
        return found

    from xomp.driver.units import Unit, import_compiler

    import_compiler(Options())

    def job(name: str, release: Callable[[], None]) -> bytes:
        unit = Unit.again(units[name])
        code = unit.compile(plans[name])
        if cache.is_predictable(unit.options):
            cache.store(keys[name], code)
        return code

    due = {name: units[name].source for name in plans if name not in found}
    return found | run_jobs({name: partial(job, name) for name in due}, due.__getitem__)
