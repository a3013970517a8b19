"""Each layer of the package imports only those below it (see docs/architecture.md)."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "xomp"
MAY_IMPORT = {
    "dialects": set(),
    "abi": {"dialects"},
    "analysis": {"dialects", "abi"},
    "rewrite": {"dialects", "abi", "analysis"},
    "transforms": {"dialects", "abi", "analysis", "rewrite"},
    "backend": {"dialects", "abi"},
    "interpreter": {"dialects", "abi"},
}


def imported_modules(path):
    """Absolute names, also of relative imports and of those inside functions."""
    package = path.relative_to(PACKAGE.parent).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = [*base, *(node.module.split(".") if node.module else ())]
            yield from ([*module, alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_layer_imports_only_lower_layers(layer):
    files = list((PACKAGE / layer).rglob("*.py"))
    assert files
    forbidden = [
        f"{path.relative_to(PACKAGE)} imports {'.'.join(module)}"
        for path in files
        for module in imported_modules(path)
        if module[0] == "xomp" and not {layer, *MAY_IMPORT[layer]} & set(module[1:2])
    ]
    assert not forbidden
