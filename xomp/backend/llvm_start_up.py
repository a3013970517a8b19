"""What runs before `main`: the program's own start-up code, and the filling of large arrays.

Start-up code is a pointer in a section named `.init_array.N`, which the loader calls in the order
of N. Filling comes first, at 100.
"""

import re

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.llvm import GlobalOp

from xomp.abi import offload
from xomp.abi.layout import size_of
from xomp.backend.llvm_constants import Fill
from xomp.backend.llvm_types import Types, global_name

FILLER = "xomp.filler"
_START_UP = re.compile(r"\.init_array(?:\.(\d+))?")
_LAST = 65535

_FILL_SUPPORT = """\
define private void @xomp.fill(ptr %to, ptr %value, i64 %size, i64 %count) {
start:
  br label %loop
loop:
  %index = phi i64 [0, %start], [%next, %loop]
  %offset = mul i64 %index, %size
  %element = getelementptr i8, ptr %to, i64 %offset
  call void @llvm.memcpy(ptr %element, ptr %value, i64 %size, i1 false)
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %end, label %loop
end:
  ret void
}
define private void @xomp.fill_all() {""".splitlines()

KEEP_IMAGES = "XOMP_KEEP_IMAGES"
_COPY_PREFIX = "/tmp/tmpfile_"

REMOVE_OWN_FILE = f"""
@xomp.remover = hidden constant ptr @remove_own_file, section ".init_array.100"
@prefix = private constant [{len(_COPY_PREFIX)} x i8] c"{_COPY_PREFIX}"
@keep = private constant [{len(KEEP_IMAGES) + 1} x i8] c"{KEEP_IMAGES}\\00"
declare i32 @dladdr(ptr, ptr)
declare ptr @getenv(ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare i32 @unlink(ptr)
define private void @remove_own_file() {{
  %info = alloca [4 x ptr]
  call i32 @dladdr(ptr @remove_own_file, ptr %info)
  %path = load ptr, ptr %info
  %order = call i32 @strncmp(ptr %path, ptr @prefix, i64 {len(_COPY_PREFIX)})
  %is_copy = icmp eq i32 %order, 0
  %setting = call ptr @getenv(ptr @keep)
  %is_unwanted = icmp eq ptr %setting, null
  %goes = and i1 %is_copy, %is_unwanted
  br i1 %goes, label %remove, label %end
remove:
  call i32 @unlink(ptr %path)
  br label %end
end:
  ret void
}}
"""
"""For a CPU image, which libomptarget loads from a temporary file that it never removes."""

HOLD_OWN_FILE = """
@xomp.holder = hidden constant ptr @hold_own_file, section ".init_array.99"
declare i32 @open(ptr, i32, ...)
declare i32 @close(i32)
define private void @hold_own_file() {
  %info = alloca [4 x ptr]
  call i32 @dladdr(ptr @hold_own_file, ptr %info)
  %path = load ptr, ptr %info
  %file = call i32 (ptr, i32, ...) @open(ptr %path, i32 524288) ; O_CLOEXEC
  %is_scarce = icmp sge i32 %file, 256
  br i1 %is_scarce, label %release, label %end
release:
  call i32 @close(i32 %file)
  br label %end
end:
  ret void
}
"""
"""Goes with that in an image that has line tables, so that `backtrace.c` can still read them."""


def _placed_globals(module: ModuleOp) -> dict[str, str]:
    variables = (op for op in module.ops if isinstance(op, GlobalOp))
    return {op.sym_name.data: op.section.data for op in variables if op.section is not None}


def start_up_pointers(module: ModuleOp) -> list[str]:
    """The globals that point to start-up code, in order. The first exists only if it is needed."""
    matches = {n: _START_UP.fullmatch(section) for n, section in _placed_globals(module).items()}
    order = {name: int(match[1] or _LAST) for name, match in matches.items() if match}
    return [FILLER, *sorted(order, key=order.__getitem__)]


class StartUp:
    """Collects the fills of one module."""

    def __init__(self, types: Types, module: ModuleOp) -> None:
        self._types = types
        unit = module.attributes.get(offload.UNIT_ATTRIBUTE)
        self._group = f"$xomp.start_up.{unit.data}" if isinstance(unit, StringAttr) else None
        self._patterns: list[str] = []
        self._calls: list[str] = []

    def grouping(self, variable: GlobalOp | None = None) -> str:
        """A linker that is given two versions of a unit keeps the start-up code of the first."""
        is_start_up = not variable or (variable.section and _START_UP.match(variable.section.data))
        return f" comdat({self._group})" if self._group and is_start_up else ""

    def add(self, variable: GlobalOp, fill: Fill) -> None:
        pattern = f"@xomp.pattern.{len(self._patterns)}"
        self._patterns.append(f"{pattern} = private constant {self._types(fill.type)} {fill.value}")
        base = f"{self._types(variable.global_type)}, ptr {global_name(variable.sym_name.data)}"
        position = "".join(f", i32 {index}" for index in (0, *fill.position))
        self._calls.append(
            f"  call void @xomp.fill(ptr getelementptr ({base}{position}), ptr {pattern},"
            f" i64 {size_of(fill.type)}, i64 {fill.count})"
        )

    def definitions(self, module: ModuleOp) -> list[str]:
        lines = [f"{self._group} = comdat any"] if self._group else []
        kept = [*_placed_globals(module)]
        if self._calls:
            lines += [*self._patterns, *_FILL_SUPPORT, *self._calls, "  ret void", "}"]
            placement = ",".join(filter(None, ('section ".init_array.100"', self.grouping())))
            lines.append(f"@{FILLER} = internal constant ptr @xomp.fill_all, {placement}")
            kept.append(FILLER)
        if kept:
            # No code refers to these, so LLVM would drop them.
            listed = ", ".join(f"ptr {global_name(name)}" for name in kept)
            value = f"[{len(kept)} x ptr] [{listed}]"
            lines.append(f'@llvm.used = appending global {value}, section "llvm.metadata"')
        return lines
