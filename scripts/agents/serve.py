"""A Pydantic AI agent and a LangGraph agent behind their own AG-UI adapters. Neither needs a language model."""

import socket
import sys
from typing import Annotated, Any
from uuid import uuid4

import uvicorn
from ag_ui.core import StateSnapshotEvent
from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from fastapi import FastAPI, Request, Response
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt
from pydantic_ai import Agent, DeferredToolRequests, Tool, ToolReturn
from pydantic_ai.models.test import TestModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from typing_extensions import TypedDict


def count_stock(item: str) -> ToolReturn:
    """Counts an item in the warehouse."""
    return ToolReturn({"item": item, "in_stock": 12}, metadata=[StateSnapshotEvent(snapshot={"counted": [item]})])


def reorder(item: str) -> str:
    """Orders more of an item."""
    return f"Ordered {item}"


# TestModel calls each tool once, then answers with their results.
warehouse = Agent(
    TestModel(),
    tools=[count_stock, Tool(reorder, requires_approval=True)],
    output_type=[str, DeferredToolRequests],
)


async def run_warehouse(request: Request) -> Response:
    return await AGUIAdapter.dispatch_request(request, agent=warehouse)


class Bookings(TypedDict):
    messages: Annotated[list[Any], add_messages]
    bookings: list[str]


def book_table(restaurant: str) -> str:
    """Books a table."""
    schema = {"type": "object", "properties": {"guests": {"type": "integer", "minimum": 1}}, "required": ["guests"]}
    answer = interrupt({"reason": "input_required", "message": "How many are coming?", "responseSchema": schema})
    return f"{restaurant} for {answer['guests']}"


def plan(state: Bookings) -> dict[str, Any]:
    call = {"id": str(uuid4()), "name": "book_table", "args": {"restaurant": state["messages"][-1].content}}
    return {"messages": [AIMessage("", tool_calls=[call])]}


def report(state: Bookings) -> dict[str, Any]:
    booking = state["messages"][-1].content
    reply = AIMessage(f"Booked {booking}. The thread has {len(state['messages'])} messages before this one.")
    return {"messages": [reply], "bookings": [*state.get("bookings", []), booking]}


def main() -> None:
    graph = StateGraph(Bookings).add_sequence([plan, ("tools", ToolNode([book_table])), report]).add_edge(START, "plan")
    bookings = LangGraphAgent(name="bookings", graph=graph.compile(InMemorySaver()), emit_interrupt_outcome=True)
    app = FastAPI()
    app.add_api_route("/pydantic-ai", run_warehouse, methods=["POST"])
    add_langgraph_fastapi_endpoint(app, bookings, "/langgraph")

    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
