"""Addresses, places, values, effects, calls and maps, on one small module."""

import re
from pathlib import Path

import pytest

import xomp
from xomp import analysis, fir, omp
from xomp.analysis import Link

SOURCE = """
module m
  type bag
    real :: weight
    real, allocatable :: items(:)
  end type
  integer :: calls
contains
  subroutine fill(x, own, aimed, p)
    type(bag) :: x
    real :: own
    real, target :: aimed
    real, pointer :: p
    x%items(2) = 1
    x%weight = 2
    own = 3
    aimed = 4
    p = 5
  end subroutine
  subroutine note(v)
    v = calls
  end subroutine
  recursive subroutine deep(n, v)
    call note(v)
    if (n > 0) call deep(n - 1, v)
  end subroutine
  subroutine sizes(n, a, x)
    integer :: a(4)
    type(bag) :: x
    a(1) = n + 1
    !$omp target map(a) map(to: x%items)
    a(2) = n + 1
    !$omp end target
    n = 7
    a(3) = n + 1
  end subroutine
end module
"""


@pytest.fixture(scope="module")
def graph():
    return analysis.CallGraph(xomp.loads(SOURCE).module)


@pytest.fixture
def effects(graph):
    return analysis.Effects(analysis.Places(graph.symbols.module))


def ops(graph, name, kind):
    return [op for op in graph.functions[f"_QMmP{name}"].walk() if isinstance(op, kind)]


def test_an_address_leads_to_its_variable(graph):
    addresses = [store.memref for store in ops(graph, "fill", fir.StoreOp)]
    assert list(map(analysis.designator, addresses)) == ["x%items", "x%weight", "own", "aimed", "p"]
    item, weight, own, *_ = addresses
    x = graph.functions["_QMmPfill"].args[0]
    assert analysis.origin(weight) is analysis.origin(item, Link.ANY) is x
    assert analysis.origin(item) is not x
    assert analysis.declaration_of(weight) is None
    assert analysis.declaration_of(own).uniq_name.data == "_QMmFfillEown"


def test_only_a_pointer_and_a_target_overlap(graph, effects):
    stores = ops(graph, "fill", fir.StoreOp)
    places = {analysis.designator(op.memref): effects.places.of(op.memref) for op in stores}
    pairs = [(a, b) for a in places for b in places if a < b and places[a].may_overlap(places[b])]
    assert pairs == [("aimed", "p")]


def test_a_call_has_the_effect_of_its_callee(graph, effects):
    note, itself = ops(graph, "deep", fir.CallOp)
    n, v = map(effects.places.access, itself.arguments)
    assert effects.of(note).may_write(v)
    assert not effects.of(note).may_write(n)
    assert [access.place.variable for access in effects.of(note).reads] == ["_QMmEcalls"]


def test_calls(graph):
    assert graph.called_from(["_QMmPdeep"]) == {"_QMmPdeep", "_QMmPnote"}
    assert graph.calling(["_QMmPnote"]) == {"_QMmPdeep", "_QMmPnote"}
    assert graph.recursive == {"_QMmPdeep"}
    assert graph.symbols["_QMmEcalls"] in graph.needed_by(graph.functions["_QMmPdeep"])


def test_a_value_is_followed_into_a_kernel_and_through_a_store(graph, effects):
    stores = ops(graph, "sizes", fir.StoreOp)
    host, device, later = (op.value for op in stores if analysis.designator(op.memref) == "a")
    values = analysis.Values(effects)
    assert values.same(host, device)
    assert not values.same(host, later)
    assert values.linear(later).value == 8


def test_maps_form_trees(graph):
    (target,) = ops(graph, "sizes", omp.TargetOp)
    trees = {tree.name: tree for tree in analysis.read_trees(target)}
    (items,) = trees["x"].children
    assert (trees["x"].is_partial, items.path, items.data.is_pointee) == (True, (1,), True)
    assert omp.ClauseMapFlags.FROM not in items.data.flags


def test_the_manual_has_each_name_and_its_example_runs():
    page = (Path(__file__).parents[2] / "docs/analysis.md").read_text()
    assert [name for name in analysis.__all__ if not re.search(rf"`{name}\b", page)] == []
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
