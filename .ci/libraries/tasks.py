"""tasks.py HOST:PORT send|work[-without-results]: sends 300 tasks to the queue 'reports', or does them."""
import os
import sys

from celery import Celery, signals

TASKS = 300
address, mode = sys.argv[1:]
app = Celery("tasks", broker=f"redis://{address}/0", backend=f"redis://{address}/0")
done = 0


@app.task(name="render", ignore_result=mode.endswith("without-results"))
def render():
    return "r" * 20_000


@signals.task_postrun.connect
def stop_after_the_last(**_):
    global done
    done += 1
    if done == TASKS:
        os._exit(0)


if mode.startswith("send"):
    for _ in range(TASKS):
        render.apply_async(queue="reports")
else:
    app.worker_main(["--quiet", "worker", "--pool=solo", "--queues=reports", "--without-mingle", "--without-gossip"])
