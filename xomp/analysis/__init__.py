"""Facts about a program. No analysis changes the IR. docs/analysis.md describes these names."""

from xomp.analysis.addresses import Link, declaration_of, origin, trace
from xomp.analysis.call_graph import CallGraph
from xomp.analysis.dependences import Dependence, Dependences
from xomp.analysis.designators import designator
from xomp.analysis.effects import Effect, Effects
from xomp.analysis.kernel_nest import loop_of
from xomp.analysis.loops import indices_of
from xomp.analysis.map_tree import MapNode, read_trees
from xomp.analysis.merging import merge_obstacle, previous_kernel
from xomp.analysis.places import Access, Place, Places
from xomp.analysis.values import Values

__all__ = [
    "Access",
    "CallGraph",
    "Dependence",
    "Dependences",
    "Effect",
    "Effects",
    "Link",
    "MapNode",
    "Place",
    "Places",
    "Values",
    "declaration_of",
    "designator",
    "indices_of",
    "loop_of",
    "merge_obstacle",
    "origin",
    "previous_kernel",
    "read_trees",
    "trace",
]
