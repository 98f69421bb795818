"""Write docs/tools.md, docs/figures.md and tests/schemas/. With --check, fail if they differ."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio
from mcp.types import Tool

from counterhand.owner.demo.shop import build_demo
from counterhand.owner.mcp_client import connected
from counterhand.serve.gate.arguments import describe
from counterhand.snapshots.orders.metrics.definitions import SALES_DIMENSIONS, SALES_FIGURES

ROOT = Path(__file__).parent.parent
SERVERS = {"storefront": [], "services": [], "orders": ["--allow-sql"]}
INTRODUCTION = """\
# Tools

`make reference` generates this page from the demo shop's running servers. [Serving](serving.md) has the
rules that all tools share. `run_readonly_sql` is offered only with `--allow-sql`, and `list_my_orders` with
`shoppers.order_status`.
"""
FIGURES_PAGE = """\
# Figures and dimensions

`make reference` generates this page from their definitions. [Orders](orders.md#sales) compares the figures
with a dashboard's. `sales_report` gives every figure in its totals, and `sort` takes any of them.

| Figure | Unit | Is | In groups |
|---|---|---|---|
{figures}

`group_by` and `then_by` take any dimension. Its filter has the dimension's name.

| Dimension | Of | Filter |
|---|---|---|
{dimensions}
"""
_GRAINS = {"any": "The time, in the shop's zone", "line": "The goods", "entry": "The order"}


async def generate(home: Path) -> dict[Path, str]:
    files = {}
    page = [INTRODUCTION]
    for server, flags in SERVERS.items():
        async with connected(
            server, home, *flags, variables={"COUNTERHAND_SHOPPERS__ORDER_STATUS": "true"}
        ) as client:
            page += [
                f"## {server}\n",
                f"The server's instructions to the model:\n\n> {client.instructions}\n",
            ]
            for tool in (await client.list_tools()).tools:
                schema = tool.model_dump(mode="json", by_alias=True, exclude_none=True)
                files[ROOT / "tests/schemas" / server / f"{tool.name}.json"] = (
                    json.dumps(schema, indent=2) + "\n"
                )
                page += tool_section(tool)
            for resource in (await client.list_resources()).resources:
                if resource.description:
                    page += [f"### Resource `{resource.uri}`\n", f"{resource.description}\n"]
            for template in (await client.list_resource_templates()).resource_templates:
                page += [f"### Resource `{template.uri_template}`\n", f"{template.description}\n"]
            for prompt in (await client.list_prompts()).prompts:
                arguments = ", ".join(argument.name for argument in prompt.arguments or [])
                page += [f"### Prompt `{prompt.name}({arguments})`\n", f"{prompt.description}\n"]
    return files | {ROOT / "docs/tools.md": "\n".join(page), ROOT / "docs/figures.md": figures_page()}


def figures_page() -> str:
    figures = (
        f"| `{name}` | {each.unit} | {each.description} | "
        f"{'Always' if each.is_in_groups else 'With `figures`'} |"
        for name, each in SALES_FIGURES.items()
    )
    dimensions = (
        f"| `{name}` | {_GRAINS[each.grain]} | {each.description or 'None: give a range'} |"
        for name, each in SALES_DIMENSIONS.items()
    )
    return FIGURES_PAGE.format(figures="\n".join(figures), dimensions="\n".join(dimensions))


def tool_section(tool: Tool) -> list[str]:
    lines = [
        f"### `{tool.name}`\n",
        f"{tool.description}\n",
        "| Argument | Value | Default | Meaning |",
        "|---" * 4 + "|",
    ]
    for name, argument in tool.input_schema["properties"].items():
        default = json.dumps(argument["default"]) if "default" in argument else ""
        default = "required" if name in tool.input_schema.get("required", []) else default
        lines.append(f"| `{name}` | {describe(argument)} | {default} | {argument['description']} |")
    return [
        *lines,
        "",
        "| Result | Type | Meaning |",
        "|---" * 3 + "|",
        *result_rows(tool.output_schema or {}),
        "",
    ]


def result_rows(schema: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, field in schema["properties"].items():
        if "properties" in field:
            yield from result_rows(field, f"{prefix}{name}.")
        elif "properties" in field.get("items", {}):
            yield from result_rows(field["items"], f"{prefix}{name}[].")
        else:
            kind = " or ".join(choice["type"] for choice in field.get("anyOf", [field]))
            kind = ", ".join(f"`{value}`" for value in field.get("enum", [])) or kind
            yield f"| `{prefix}{name}` | {kind} | {field.get('description', '')} |"


def main() -> None:
    with TemporaryDirectory() as scratch:
        # No schema depends on the vectors, and they take most of the demo's time.
        os.environ["COUNTERHAND_CATALOG__SEARCH_BY_MEANING"] = "false"
        build_demo(Path(scratch))
        files = anyio.run(generate, Path(scratch))
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    if "--check" in sys.argv and stale:
        sys.exit(
            f"Out of date: {', '.join(str(path.relative_to(ROOT)) for path in stale)}. Run: make reference"
        )
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], "utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
