import copy
import pickle

import pytest
from xdsl.dialects.builtin import NoneType, f32, i32, i64
from xdsl.parser import Parser

from xomp.dialects import fir
from xomp.dialects.context import make_context


def parse(text):
    return Parser(make_context(), text).parse_type()


def test_equal_types_are_one_object():
    built = fir.BoxType(fir.HeapType(fir.SequenceType([0, None], f32)))
    assert parse("!fir.box<!fir.heap<!fir.array<0x?xf32>>>") is built
    assert copy.deepcopy(built) is built
    assert pickle.loads(pickle.dumps(built)) is built
    assert fir.ReferenceType(i32, volatile=True) != fir.ReferenceType(i32)


def test_mutually_recursive_records_lead_back_to_each_other():
    a = parse("!fir.type<a{b:!fir.ptr<!fir.type<b{a:!fir.ptr<!fir.type<a>>}>>}>")
    b = parse("!fir.type<b{a:!fir.ptr<!fir.type<a{b:!fir.ptr<!fir.type<b>>}>>}>")
    assert a.fields == (("b", fir.PointerType(b)),)
    assert b.fields == (("a", fir.PointerType(a)),)


def test_a_name_may_mean_another_record_in_another_text():
    nodes = {
        value: parse(f"!fir.type<node{{value:{value},next:!fir.ptr<!fir.type<node>>}}>")
        for value in (i32, i64)
    }
    for value, node in nodes.items():
        assert fir.scalar_type(node.field_types[1]).field_types[0] == value
    assert parse("!fir.type<node>").fields == ()


def test_a_recursive_record_can_be_built():
    node = fir.RecordType("node", [("next", fir.PointerType(fir.RecordType("node")))])
    assert fir.member_type(node, "next") is fir.PointerType(node)


@pytest.mark.parametrize(
    ("text", "scalar", "rank", "addendum"),
    [
        ("!fir.ref<!fir.box<!fir.heap<!fir.array<?x?xf32>>>>", f32, 2, False),
        ("!fir.box<!fir.array<3x!fir.type<t>>>", fir.RecordType("t"), 1, True),
        ("!fir.class<!fir.ptr<none>>", NoneType(), 0, True),
        ("!fir.box<!fir.array<*:none>>", NoneType(), 0, True),
    ],
)
def test_questions_about_boxes(text, scalar, rank, addendum):
    box = parse(text)
    assert (fir.scalar_type(box), fir.rank_of(box), fir.has_addendum(box)) == (
        scalar,
        rank,
        addendum,
    )


@pytest.mark.parametrize(
    ("text", "dynamic"),
    [
        ("!fir.array<0x3xi32>", False),
        ("!fir.array<3x?xi32>", True),
        ("!fir.array<*:i32>", True),
        ("!fir.array<3x!fir.char<1,?>>", True),
        ("!fir.box<!fir.array<?xi32>>", False),
        ("!fir.type<t(n:i32){c:!fir.char<1,?>}>", True),
    ],
)
def test_dynamic_size(text, dynamic):
    assert fir.has_dynamic_size(parse(text)) == dynamic
