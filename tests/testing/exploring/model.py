"""A tiny stand-in for the engine, whose courses are few enough to list by brute force."""

import random
import uuid
from dataclasses import dataclass, field

from postroom.testing.exploring.course import Course, Move, current_course, following


@dataclass
class Task:
    """A delivery: it starts, loads some cells, and commits all that it saw to others."""

    name: str
    loads: tuple[str, ...] = ()
    stores: tuple[str, ...] = ()
    then: list["Task"] = field(default_factory=list)


@dataclass(frozen=True)
class Ending:
    cells: tuple
    outside: tuple  # every start and load, in order, as a fake would record them


def play(tasks, *, random_ids=False):
    """Runs the tasks on the current course. Its moves do not declare what they do outside."""
    course = current_course()
    course.harnesses += 1
    suffix = uuid.uuid4().hex if random_ids else ""
    cells, outside = {}, []

    def moves_of(task, cause):
        def move(kind, part="", **more):
            name = f"{task.name}/{attempt}/{kind}{part}"
            return Move(
                name,
                kind,
                task.name,
                task.name,
                f"Do{task.name.upper()}()",
                cause=cause,
                message=task.name,
                **more,
            )

        attempt = 0
        while attempt := attempt + 1:
            cause = (yield [move("start")]).name
            outside.append(task.name)
            seen = []
            for cell in task.loads:
                cause = (yield [move("load", cell, target=cell, reads={f"cell:{cell}{suffix}"})]).name
                seen.append(cells.get(cell))
                outside.append((task.name, seen[-1]))
            commit = move("commit", writes={f"cell:{cell}{suffix}" for cell in task.stores})
            if (taken := (yield [commit, move("crash")])) is commit:
                cells.update(dict.fromkeys(task.stores, (task.name, *seen)))
                for each in task.then:
                    add(each, commit.name)
                return
            cause = taken.name

    def add(task, cause):
        steps = moves_of(task, cause)
        waiting[task.name] = steps, next(steps)

    waiting = {}
    for each in tasks:
        add(each, "")
    while waiting:
        offer = [move for _, moves in waiting.values() for move in moves]
        offer = [move for move in offer if move.kind != "crash" or course.crashes_left]
        taken = course.take(sorted(offer, key=lambda move: move.kind == "start"))
        steps = waiting[taken.actor][0]
        try:
            waiting[taken.actor] = steps, steps.send(taken)
        except StopIteration:
            del waiting[taken.actor]
    return Ending(tuple(sorted(cells.items())), tuple(outside))


def every_course(tasks, crashes):
    """Yields each course with its ending, skipping none."""
    prefixes = [[]]
    while prefixes:
        prefix = prefixes.pop()
        script = iter(prefix)
        with following(Course(lambda moves, script=script: moves[next(script, 0)], crashes)) as course:
            ending = play(tasks)
        yield course, ending
        for depth in range(len(prefix), len(course.taken)):
            padded = prefix + [0] * (depth - len(prefix))
            prefixes += [[*padded, other] for other in range(1, len(course.offered[depth]))]


def random_tasks(seed, count):
    rng = random.Random(seed)
    tasks = [
        Task(name, tuple(rng.sample("xy", rng.randint(0, 1))), tuple(rng.sample("xy", rng.randint(0, 2))))
        for name in "abc"[:count]
    ]
    if count == 3 and rng.random() < 0.7:
        tasks[0].then.append(tasks.pop())
    return tasks
