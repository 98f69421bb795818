"""Following a job, and cancelling it."""

from starlette.responses import Response

from counterhand.core.text import and_list
from counterhand.owner.console.jobs import Job, Task
from counterhand.owner.console.view import View, see


async def started(view: View, title: str, task: Task) -> Response:
    await view.shop.start(Job(title, view.screen), task)
    return see("/job")


async def follow(view: View) -> Response:
    if not (latest := view.shop.jobs.latest):
        return see("/")
    view.screen = latest.screen
    replaced = and_list(latest.replaced) if latest.replaced else ""
    return view.page("job.html", job=None, latest=latest, replaced=replaced, pending=view.shop.pending)


async def cancel(view: View) -> Response:
    view.shop.jobs.cancel()
    return see("/job")
