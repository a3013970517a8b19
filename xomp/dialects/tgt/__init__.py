"""What libomptarget is asked to do, before it is laid out in arrays. See docs/tgt-dialect.md."""

from xdsl.ir import Dialect

from xomp.dialects.tgt.attributes import EntryType, MapType, MapTypeAttr
from xomp.dialects.tgt.calls import (
    DataBeginOp,
    DataEndOp,
    DataOp,
    DataUpdateOp,
    DeviceOp,
    LaunchOp,
)
from xomp.dialects.tgt.entries import EntryOp, LiteralOp, TgtOp
from xomp.dialects.tgt.mappers import MapperOp, PushOp, ReturnOp

__all__ = [
    "TGT",
    "DataBeginOp",
    "DataEndOp",
    "DataOp",
    "DataUpdateOp",
    "DeviceOp",
    "EntryOp",
    "EntryType",
    "LaunchOp",
    "LiteralOp",
    "MapType",
    "MapTypeAttr",
    "MapperOp",
    "PushOp",
    "ReturnOp",
    "TgtOp",
]

TGT = Dialect(
    "tgt",
    [
        EntryOp,
        LiteralOp,
        DataBeginOp,
        DataEndOp,
        DataUpdateOp,
        LaunchOp,
        MapperOp,
        PushOp,
        ReturnOp,
    ],
    [EntryType, MapTypeAttr],
)
