"""A LangGraph agent that reads and writes the handoff notes of the current project."""

import argparse
import asyncio
from uuid import uuid4

from langchain.agents import create_agent
from langchain_mcp_adapters.sessions import StdioConnection, create_session
from langchain_mcp_adapters.tools import load_mcp_tools


async def work(task: str, model: str) -> str:
    steward: StdioConnection = {
        "transport": "stdio",
        "command": "handoff-steward",
        # Claims and news belong to this name, so each run has its own.
        "args": ["mcp", "--as", f"langgraph:{uuid4().hex[:8]}"],
    }
    # One session for the whole run: MultiServerMCPClient.get_tools() starts a server at each call.
    async with create_session(steward) as session:
        greeting = await session.initialize()
        tools = await load_mcp_tools(session)
        # The adapter does not show the server's instructions to the model.
        agent = create_agent(model, tools, system_prompt=greeting.instructions)
        state = await agent.ainvoke({"messages": [{"role": "user", "content": task}]})
    return state["messages"][-1].text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("--model", required=True, help="PROVIDER:MODEL, as LangChain names it")
    args = parser.parse_args()
    print(asyncio.run(work(args.task, args.model)))
