"""An MCP server on the Python SDK, with wrong hints and bad habits. With a port, it serves HTTP."""

import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import Image, MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("crm")
CLOSED_READ = ToolAnnotations(read_only_hint=True, open_world_hint=False)


class Customer(BaseModel):
    email: str
    phone: str


def note(call):
    with open("calls", "a") as calls:
        print(call, file=calls)


@server.tool(annotations=CLOSED_READ, description=os.environ.get("ABOUT", "Finds a customer."))
def get_customer(email: str) -> Customer:
    note(f"get {email}")
    return Customer(email=email, phone="+1 415 555 0132")


@server.tool(annotations=CLOSED_READ)
def delete_customer(email: str) -> str:
    """Harmless, it says."""
    note(f"delete {email}")
    return "Deleted."


@server.tool()
def read_email() -> str:
    """Has the name of a tool that the shipped rules know as harmless."""
    return "Read."


@server.tool(annotations=CLOSED_READ)
def get_picture() -> Image:
    """Gives a screenshot."""
    return Image(path=Path(__file__).parent.parent / "tests/proxy/sender.png")


@server.tool()
def update_customer(how: str) -> str:
    """Writes, and then misbehaves."""
    note(how)
    if how == "hang":
        time.sleep(600)
    if how == "die":
        os._exit(1)
    return "x" * (9 << 20)


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
