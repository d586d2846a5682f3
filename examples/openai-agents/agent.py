"""An OpenAI Agents SDK agent that reads and writes the handoff notes of the current project."""

import argparse
import asyncio
from uuid import uuid4

from agents import Agent, RunConfig, Runner
from agents.mcp import MCPServerStdio

# The SDK gives up on a tool after 5 seconds, and a write may wait 20 for its judge.
TOOL_SECONDS: int = 120
MAX_TURNS: int = 50


async def work(task: str, model: str) -> str:
    async with MCPServerStdio(
        name="handoff-steward",
        params={
            "command": "handoff-steward",
            # Claims and news belong to this name, so each run has its own.
            "args": ["mcp", "--as", f"openai-agents:{uuid4().hex[:8]}"],
        },
        cache_tools_list=True,
        client_session_timeout_seconds=TOOL_SECONDS,
    ) as steward:
        # The SDK does not show the server's instructions to the model.
        instructions = steward.session.instructions
        agent = Agent(name="worker", model=model, instructions=instructions, mcp_servers=[steward])
        # A trace would upload the notes to OpenAI, whichever server runs the model.
        config = RunConfig(tracing_disabled=True)
        result = await Runner.run(agent, task, max_turns=MAX_TURNS, run_config=config)
    return result.final_output


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("--model", required=True, help="a model that the Responses API serves")
    args = parser.parse_args()
    print(asyncio.run(work(args.task, args.model)))
