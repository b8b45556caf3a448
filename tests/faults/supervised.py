"""Starting workers again when they end, as any deployment does."""

import asyncio
from contextlib import asynccontextmanager


@asynccontextmanager
async def supervised(processes, is_spared=lambda process: False):
    async def supervise():
        while True:
            for process in processes:
                if not process.alive and not is_spared(process):
                    process.start(wait=False)
            await asyncio.sleep(0.1)

    task = asyncio.create_task(supervise())
    try:
        yield
    finally:
        task.cancel()
