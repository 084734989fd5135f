"""Replays other projects' dumps of real Macs' windows, and says which are misread.

It takes AeroSpace's `axDumps` and GUIrilla's trees. docs/figures.md has the command.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import json5

Json = dict[str, Any]
LAYERS = {"normalWindow": 0, "alwaysOnTopWindow": 3, None: 0}
DISPLAYS = [(1800, 1169), (2304, 1296), (3840, 2160)]
BENEATH = "The window beneath"


def area(x: float, y: float, width: float, height: float) -> Json:
    return {"x": x, "y": y, "width": width, "height": height}


def element(attributes: Json, frame: Json) -> Json:
    """Keeps the plain values. A dump gives every other as a description."""
    plain = {name: it for name, it in attributes.items() if name.startswith("AX") and isinstance(it, str | int | float)}
    made: Json = {name: {"text": it} if isinstance(it, str) else {"number": float(it)} for name, it in plain.items()}
    return made | {"AXPosition": {"point": [frame["x"], frame["y"]]}, "AXSize": {"size": [frame["width"], frame["height"]]}}


def listed(numbers: list[int]) -> Json:
    return {"list": [{"element": it} for it in numbers]}


def recording(app: Json, window: Json, elements: list[Json], is_focused: bool) -> Json:
    """The window lies over an ordinary one of the same app, as it would."""
    frame = window["area"]
    size = next((it for it in DISPLAYS if it[0] >= frame["width"] and it[1] >= frame["height"]), DISPLAYS[-1])
    beneath: Json = {"number": 2, "pid": 1, "title": BENEATH, "layer": 0, "alpha": 1, "area": area(5, 45, 1333, 777)}
    display = frame if (frame["width"], frame["height"]) == size else area(0, 0, *size)
    scene = {
        "displays": [display], "surfaces": [window, beneath], "apps": [app], "front": 1,
        "focused": frame if is_focused else beneath["area"],
    }
    under = element({"AXRole": "AXWindow", "AXSubrole": "AXStandardWindow", "AXDocument": "https://example.com/"}, beneath["area"])
    everything = [{"AXWindows": listed([1, len(elements) + 1])}, *elements, under]
    return {"version": 1, "records": {"macos": {"scene": scene, "apps": {"1": 0}, "elements": everything}}}


def of_aerospace(file: Path) -> tuple[Json, list[str], list[str]]:
    """A recording, with what its view must show and must not."""
    dump = json5.loads(file.read_text())
    numbers = [float(it) for it in re.findall(r"[xywh]:(-?[\d.]+)", str(dump.get("AXFrame")))]
    frame, level, owner = area(*(numbers or [0, 0, 0, 0])), dump.get("Aero.windowLevel"), dump.get("Aero.AXApp") or {}
    is_focused = str(dump["Aero.axWindowId"]) in str(owner.get("AXFocusedWindow")) and frame["width"] > 1
    app = {"pid": 1, "name": owner.get("AXTitle") or "App", "bundle_id": dump.get("Aero.App.appBundleId")}
    window = {"number": 1, "pid": 1, "title": "The dumped window", "layer": LAYERS.get(level, level), "alpha": 1, "area": frame}
    made = recording(app, window, [element(dump, frame)], is_focused)
    is_secret = "1password" in file.name
    is_browser = re.search("chrome|firefox|safari|brave|edge|zen|qute", str(app["bundle_id"]), re.IGNORECASE)
    if is_secret:
        return made, ["forbid"], ["Window:"]
    if not is_focused:
        return made, [BENEATH], []
    if is_browser and dump.get("AXDocument"):
        return made, ["The dumped window", "URL: "], [BENEATH]
    return made, [] if is_browser else ["The dumped window"], [BENEATH]


def of_guirilla(file: Path) -> tuple[Json, list[str], list[str]]:
    elements: list[Json] = []
    wanted = []

    def add(node: Json) -> int:
        x, y, width, height = (float(it) for it in f"{node['absolute_position']};{node['size']}".split(";"))
        attributes = {"AXRole": node["role"], "AXDescription": node["description"], "AXValue": node["value"]}
        attributes |= {"AXRoleDescription": node["role_description"], "AXEnabled": node["enabled"] or node["role"] != "AXButton"}
        elements.append(made := element(attributes, area(x, y, width, height)))
        number = len(elements)
        made["AXChildren"] = listed([add(child) for child in node["children"]])
        if node["visible_bbox"] and node["description"] and node["role"] in ("AXButton", "AXGenericElement") and attributes["AXEnabled"]:
            wanted.extend(re.findall(r"\b[a-z]{4,}", node["description"])[:1])
        return number

    add(json.loads(file.read_text()))
    frame = area(*elements[0]["AXPosition"]["point"], *elements[0]["AXSize"]["size"])
    window = {"number": 1, "pid": 1, "title": "The dumped window", "layer": 0, "alpha": 1, "area": frame}
    return recording({"pid": 1, "name": "Stocks", "bundle_id": None}, window, elements, True), wanted, [BENEATH]


def faults(program: str, files: list[Path], scratch: Path) -> Iterator[str]:
    def preview(*arguments: Path | str) -> str:
        command = [program, "preview", "--patterns-only", *arguments]
        return subprocess.run(command, env={"HUSHGATE_HOME": str(scratch)}, check=True, stdout=subprocess.PIPE, text=True).stdout

    for file in files:
        made, wanted, unwanted = (of_aerospace if file.suffix == ".json5" else of_guirilla)(file)
        (scratch / "first").write_text(json.dumps(made))
        view = preview("--replay", scratch / "first", "--record", scratch / "second")
        wrong = [f"lacks {it!r}" for it in wanted if it not in view] + [f"has {it!r}" for it in unwanted if it in view]
        if "Window: " in view and preview("--replay", scratch / "second") != view:
            wrong.append("replays otherwise once it is recorded")
        if wrong:
            yield f"{file.name}: {', '.join(wrong)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hushgate")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    files = sorted(options.folder.rglob("*.json*"))
    with tempfile.TemporaryDirectory() as scratch:
        found = list(faults(options.hushgate, files, Path(scratch)))
    print(*found, f"{len(files) - len(found)} of {len(files)} are read as they should be.", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
