"""Float constants keep every bit."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xomp.dialects.reader import read_module
from xomp.dialects.standard.constants import FLOAT_FORMATS, dense_bytes, float_bits


def constant(text):
    return read_module(f"%0 = arith.constant {text}", "in.mlir").ops.first.value


@pytest.mark.parametrize(
    ("text", "bits"),
    [
        ("1.000000e-01 : f80", 0x3FFB_CCCCCCCCCCCCCCCD),
        ("1.18973149535723176502E+4932 : f80", 0x7FFE_FFFFFFFFFFFFFFFF),
        ("3.36210314311209350626E-4932 : f80", 0x0001_8000000000000000),
        ("-1.000000e-01 : f128", 0xBFFB_999999999999999999999999999A),
        ("-0.0 : f128", 1 << 127),
        ("1.0e5000 : f128", 0x7FFF << 112),
        ("0x7F800001 : f32", 0x7F800001),
        ("6.550400e+04 : f16", 0x7BFF),
        ("1.000980e-01 : bf16", 0x3DCD),
    ],
)
def test_bits(text, bits):
    assert float_bits(constant(text)) == bits


def test_constants_that_a_double_confuses_are_distinct():
    assert constant("1.0 : f128") != constant("1.00000000000000000000000000000000019 : f128")


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(allow_nan=False))
def test_the_codec_agrees_with_the_machine(number):
    (bits,) = struct.unpack("<Q", struct.pack("<d", number))
    assert FLOAT_FORMATS["f64"].encode(number) == bits
    for name in ("f64", "f80", "f128"):
        assert FLOAT_FORMATS[name].decode(FLOAT_FORMATS[name].encode(number)) == number


@pytest.mark.parametrize(
    ("text", "pattern", "repeats"),
    [
        ("dense<[0x7F800000, 1.0]> : tensor<2xf32>", "0000807f 0000803f", 1),
        ("dense<[1.0]> : tensor<1xf80>", "0000000000000080ff3f 000000000000", 1),
        ('dense<"0x0000000000000080FF3F"> : tensor<3xf80>', "0000000000000080ff3f 000000000000", 3),
        ("dense<-2> : tensor<1000000000000xi16>", "feff", 10**12),
    ],
)
def test_dense_bytes(text, pattern, repeats):
    assert dense_bytes(constant(text)) == (bytes.fromhex(pattern), repeats)
