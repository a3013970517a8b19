"""Each scalar op gives the bits that LLVM's own code gives, on the values at the edges."""

import itertools

import pytest

INTEGERS = ["0", "1", "-1", "7", "-7", "MAX", "MIN"]
FLOATS = ["0.0", "-0.0", "1.0", "-2.5", "0.1", "3.0e38", "1.0e-40", "INF", "NAN"]
SIGNED = ("slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "eq", "ne")
ORDERED = ("oeq", "ogt", "oge", "olt", "ole", "one", "ord")
UNORDERED = ("ueq", "ugt", "uge", "ult", "ule", "une", "uno")


def intrinsic(name, type, *operands):
    types = ", ".join([type] * len(operands))
    return f'llvm.call_intrinsic "llvm.{name}"({", ".join(operands)}) : ({types}) -> {type}', type


def integer_cases(type):
    yield from ((f"llvm.{op} %a, %b : {type}", type) for op in ("add", "sub", "mul", "and", "xor"))
    for op in ("sdiv", "udiv", "srem", "urem"):
        yield f"llvm.{op} %a, %divisor : {type}", type
    yield from ((f"llvm.{op} %a, %shift : {type}", type) for op in ("shl", "lshr", "ashr"))
    yield from ((f'llvm.icmp "{predicate}" %a, %b : {type}', "i1") for predicate in SIGNED)
    yield from (intrinsic(name, type, "%a", "%b") for name in ("smin", "smax", "umin", "umax"))
    yield from (intrinsic(name, type, "%a") for name in ("ctpop", "bitreverse"))
    yield from (intrinsic(name, type, "%a", "%b", "%b") for name in ("fshl", "fshr"))
    for op, target in itertools.product(("sitofp", "uitofp"), ("f32", "f64", "f80")):
        yield f"llvm.{op} %a : {type} to {target}", target


def float_cases(type):
    for op in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield f"llvm.{op} %a, %b : {type}", type
    yield f"llvm.fneg %a : {type}", type
    yield from ((f'llvm.fcmp "{name}" %a, %b : {type}', "i1") for name in (*ORDERED, *UNORDERED))
    yield from (intrinsic(name, type, "%a") for name in ("sqrt", "fabs", "floor", "round"))
    yield from (intrinsic(name, type, "%a", "%b") for name in ("copysign", "pow"))
    yield f'llvm.call_intrinsic "llvm.fptosi.sat"(%a) : ({type}) -> i32', "i32"
    if type != "f32":
        yield f"llvm.fptrunc %a : {type} to f32", "f32"


def constant(name, word, type):
    bits = int(type[1:])
    if type[0] == "i":
        word = {"MAX": 2 ** (bits - 1) - 1, "MIN": -(2 ** (bits - 1))}.get(word, word)
    elif word in ("INF", "NAN"):
        quotient = f"llvm.fdiv %{'one' if word == 'INF' else 'zero'}, %zero : {type}"
        return f"{name}q = {quotient}\n{name} = {intrinsic('fabs', type, f'{name}q')[0]}"
    return f"{name} = llvm.mlir.constant({word} : {type}) : {type}"


def show(number, type):
    """Prints a result's bits. A NaN's sign and payload are not specified."""
    value, lines = f"%r{number}", []
    if type[0] == "f":
        lines += [
            f'%nan{number} = llvm.fcmp "uno" {value}, {value} : {type}',
            f"%mark{number} = llvm.mlir.constant(123.0 : {type}) : {type}",
            f"%s{number} = llvm.select %nan{number}, %mark{number}, {value} : i1, {type}",
            f"%bits{number} = llvm.bitcast %s{number} : {type} to i{type[1:]}",
        ]
        value, type = f"%bits{number}", f"i{type[1:]}"
    if type != "i128":
        lines.append(f"%wide{number} = llvm.zext {value} : {type} to i128")
        value = f"%wide{number}"
    return [*lines, f"llvm.call @show({value}) : (i128) -> ()"]


def program(type):
    is_integer = type[0] == "i"
    cases = list(integer_cases(type) if is_integer else float_cases(type))
    body = []
    if is_integer:
        body += [constant("%low", "7", type), constant("%two", "2", type)]
        body += [constant("%even", "-2", type), f"%shift = llvm.and %b, %low : {type}"]
        body += [f"%c = llvm.and %b, %even : {type}", f"%divisor = llvm.or %c, %two : {type}"]
    for number, (op, result) in enumerate(cases):
        body += [f"%r{number} = {op}", *show(number, result)]
    words = INTEGERS if is_integer else FLOATS
    main = [] if is_integer else [constant("%zero", "0.0", type), constant("%one", "1.0", type)]
    main += [constant(f"%v{i}", word, type) for i, word in enumerate(words)]
    for a, b in itertools.product(range(len(words)), repeat=2):
        main.append(f"llvm.call @each(%v{a}, %v{b}) : ({type}, {type}) -> ()")
    return "\n".join(
        [
            'llvm.mlir.global internal constant @format("%lx %lx\\0A\\00")',
            "llvm.func @printf(!llvm.ptr, ...) -> i32",
            "llvm.func @show(%x: i128) {",
            "%format = llvm.mlir.addressof @format : !llvm.ptr",
            constant("%half", "64", "i128"),
            "%top = llvm.lshr %x, %half : i128",
            "%high = llvm.trunc %top : i128 to i64",
            "%low = llvm.trunc %x : i128 to i64",
            "%n = llvm.call @printf(%format, %high, %low) vararg(!llvm.func<i32 (ptr, ...)>)"
            " : (!llvm.ptr, i64, i64) -> i32",
            "llvm.return }",
            *(f"llvm.func @each(%a: {type}, %b: {type}) {{", *body, "llvm.return }"),
            *("llvm.func @main() -> i32 {", *main, constant("%ok", "0", "i32")),
            "llvm.return %ok : i32 }",
        ]
    )


@pytest.mark.parametrize("type", ["i8", "i32", "i64", "i128", "f32", "f64", "f80"])
def test_same_bits_as_native_code(xomp, type, tmp_path):
    source = tmp_path / "p.mlir"
    source.write_text(program(type))
    native, interpreted = (xomp("run", "-O0", "--engine", e, source) for e in ("native", "interp"))
    assert native.returncode == interpreted.returncode == 0, native.stderr + interpreted.stderr
    assert native.stdout
    assert interpreted.stdout.splitlines() == native.stdout.splitlines()
