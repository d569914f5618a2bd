"""Keeps generated requests away from the world, and steers some of them to things that exist.

`end2end/full/api.spec.ts` sets MOCK_MODEL, the mock's address, and EXISTING, what it has seeded for each operation.
"""

import json
import os
import zlib
from typing import Any

import schemathesis


def before_call(_context: Any, case: Any, _kwargs: dict[str, Any]) -> None:
    if "ModelDraft" in json.dumps(case.operation.definition.raw.get("requestBody")):
        case.body = pinned(case.body)
    if case.operation.path.endswith("/events"):
        case.query = {**(case.query or {}), "follow": "false"}

    # By a hash of the request, so that the same seed sends the same requests.
    choice = zlib.crc32(repr((case.path_parameters, case.query, case.body)).encode(errors="replace"))
    if case.meta is None or case.meta.generation.mode.is_negative or choice % 4 == 0:
        return
    if case.operation.path == "/api/import":
        case.body = chained(case.body)
    seeded: dict[str, dict[str, list[Any]]] = json.loads(os.environ["EXISTING"])
    operation = f"{case.method} {case.operation.path}"
    for name, values in next((it for start, it in seeded.items() if operation.startswith(start)), {}).items():
        for part in case.path_parameters, case.query, case.body:
            if isinstance(part, dict) and name in part:
                part[name] = values[choice // 4 % len(values)]


def after_call(_context: Any, case: Any, response: Any) -> None:
    """An import is stored as it was generated, so it is read back in each way too."""
    if case.operation.path == "/api/import" and response.status_code == 200:
        for operation in "getConversation", "inspectTurn", "exportConversation":
            values = {"id": response.json()["sessionId"], "turn": 1, "format": "markdown"}
            reading = case.operation.schema.find_operation_by_id(operation)
            parameters = {name: value for name, value in values.items() if f"{{{name}}}" in reading.path}
            reading.Case(path_parameters=parameters).call_and_validate()


def chained(generated: Any) -> Any:
    """Generated turns all but never form a tree by themselves, and their integers may be written as 1.0."""
    export = json.loads(json.dumps(generated), parse_float=lambda text: int(float(text)))
    for number, turn in enumerate(export["turns"], 1):
        turn["id"], turn["parent"], export["tip"] = number, number - 1 or None, number
    return export


def pinned(draft: Any) -> Any:
    """A model that can only be the mock. The server reads a list as an object too, so no other shape may pass."""
    if not isinstance(draft, dict) or not isinstance(draft.get("settings"), dict):
        return {}
    mock = {"provider": "openai-compatible", "base_url": os.environ["MOCK_MODEL"]}
    return {**draft, "settings": {**draft["settings"], **mock}}


schemathesis.hook(before_call)
schemathesis.hook(after_call)
