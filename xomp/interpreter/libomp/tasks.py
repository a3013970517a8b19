"""Explicit tasks: their dependences, groups and reductions.

A task waits in its team's queue until a thread has nothing else to do, at a barrier or a
`taskwait`. That thread runs it to its end, on its own stack. A team of one does not defer.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from xomp.abi import runtime
from xomp.abi.runtime import Cancellable, DependenceKind, TaskField, TaskFlag
from xomp.interpreter.faults import Fault
from xomp.interpreter.libomp.state import Member, Task, TaskGroup, Team, Threads
from xomp.interpreter.machine import INT, WORD, Machine, external
from xomp.interpreter.memory import align_up
from xomp.interpreter.translate.values import shape_of

_SHARED_KINDS = (DependenceKind.IN, DependenceKind.INOUTSET)
"""Successive tasks with one of these kinds do not depend on each other."""
_ALL_MEMORY = runtime.ALL_MEMORY % 2**64


@dataclass
class Access:
    """The latest sibling tasks to name one address, and the ones that they depend on."""

    kind: int
    tasks: list[Task]
    earlier: list[Task]


@dataclass
class Reduction:
    shared: int
    original: int
    size: int
    initialize: int
    finalize: int
    combine: int
    copies: dict[int, int] = field(default_factory=dict[int, int])
    """By thread number."""

    def is_in_copy(self, address: int) -> bool:
        return any(copy <= address < copy + self.size for copy in self.copies.values())


def is_cancelled(member: Member) -> bool:
    group = member.task.group
    return member.team.cancelled == Cancellable.PARALLEL or (group is not None and group.cancelled)


class Tasks:
    def __init__(self, machine: Machine, threads: Threads) -> None:
        self._machine = machine
        self._scheduler = machine.scheduler
        self._threads = threads
        self._tasks: dict[int, tuple[Task, Team]] = {}

    # Making tasks

    @external("__kmpc_omp_task_alloc")
    def allocate(
        self, ident: int, thread: int, flags: int, size: int, shareds: int, entry: int
    ) -> int:
        machine, me = self._machine, self._threads.me
        head, size = shape_of(runtime.TASK), align_up(size, 16)
        address = machine.allocate_here(size + shareds, alignment=64).address
        machine.store(WORD, address + head.members[TaskField.ENTRY][0], entry)
        machine.store(INT, address + head.members[TaskField.PART][0], 0)
        if shareds:
            machine.store(WORD, address + head.members[TaskField.SHAREDS][0], address + size)
        parent = me.task
        flags |= parent.flags & TaskFlag.FINAL
        self._tasks[address] = (
            Task(parent.controls, parent, parent.group, address, flags),
            me.team,
        )
        parent.unfinished_children += 1
        parent.holders += 1
        me.team.unfinished_tasks += 1
        if parent.group is not None:
            parent.group.unfinished += 1
        return address

    @external("__kmpc_omp_task", "__kmpc_omp_task_with_deps")
    def submit(self, ident: int, thread: int, address: int, *dependences: int) -> int:
        task, team = self._tasks[address]
        me = self._threads.me
        self._depend(task, *dependences[:2])
        if me.task.flags & TaskFlag.FINAL:
            self.work_until(lambda: not task.blockers, "for a task's dependences")
        if task.blockers:
            task.is_deferred = True
        elif team.size == 1 or me.task.flags & TaskFlag.FINAL:
            self._run(task)
        else:
            self._enqueue(task, team)
            self._scheduler.pause()
        return 0

    def _enqueue(self, task: Task, team: Team) -> None:
        team.ready_tasks.append(task)
        self._scheduler.wake(team.waiters)

    def _depend(self, task: Task, count: int = 0, array: int = 0, *, record: bool = True) -> None:
        accesses = self._threads.me.task.accesses
        entries = (self._machine.load_fields(runtime.DEPENDENCE, array, n) for n in range(count))
        named = [(address % 2**64, kind) for address, _, kind in entries]
        if any(address == _ALL_MEMORY for address, _ in named):
            named = [(address, DependenceKind.INOUT) for address in {_ALL_MEMORY: None} | accesses]
        # An address that is new was last written by the latest task on all memory.
        unnamed = accesses.get(_ALL_MEMORY, Access(0, [], []))
        for address, kind in named:
            last = accesses.get(address, unnamed)
            joins = kind == last.kind and kind in _SHARED_KINDS
            for other in last.earlier if joins else last.tasks:
                if other.obligations and other is not task:
                    other.successors.append(task)
                    task.blockers += 1
            if record and joins:
                last.tasks.append(task)
            elif record:
                accesses[address] = Access(kind, [task], last.tasks)

    @external("__kmpc_task_allow_completion_event")
    def detach(self, ident: int, thread: int, address: int) -> int:
        self._tasks[address][0].obligations += 1
        return address

    @external()
    def omp_fulfill_event(self, event: int) -> None:
        if event not in self._tasks:
            raise Fault.here("the event belongs to no unfinished task")
        self._discharge(*self._tasks[event])

    @external("omp_fulfill_event_")
    def fulfill_event_by_reference(self, address: int) -> None:
        self.omp_fulfill_event(self._machine.load(WORD, address))

    # Running them

    def _run(self, task: Task) -> None:
        me = self._threads.me
        suspended, me.task = me.task, task
        if not is_cancelled(me):
            self._call(task, TaskField.ENTRY)
        self._end(task, suspended)

    def _call(self, task: Task, field: TaskField) -> None:
        routine = self._machine.load_fields(runtime.TASK, task.address)[field]
        self._machine.call(routine, self._threads.me.global_number, task.address)

    def _end(self, task: Task, resumed: Task) -> None:
        if task.flags & TaskFlag.HAS_DESTRUCTOR:
            self._call(task, TaskField.DESTRUCTOR)
        self._threads.me.task = resumed
        self._discharge(*self._tasks[task.address])

    def _discharge(self, task: Task, team: Team) -> None:
        task.obligations -= 1
        if task.obligations:
            return
        assert task.parent is not None
        task.parent.unfinished_children -= 1
        team.unfinished_tasks -= 1
        if task.group is not None:
            task.group.unfinished -= 1
        for successor in task.successors:
            successor.blockers -= 1
            if not successor.blockers and successor.is_deferred:
                self._enqueue(successor, team)
        self._scheduler.wake(team.waiters)
        # As in libomp, a task's memory lasts until its children no longer need it.
        self._release(task)

    def _release(self, task: Task | None) -> None:
        while task is not None and task.address:
            task.holders -= 1
            if task.holders:
                return
            del self._tasks[task.address]
            self._machine.free(self._machine.block_to_free(task.address))
            task = task.parent

    @external("__kmpc_omp_task_begin_if0")
    def begin_undeferred(self, ident: int, thread: int, address: int) -> None:
        self._threads.me.task = self._tasks[address][0]

    @external("__kmpc_omp_task_complete_if0")
    def end_undeferred(self, ident: int, thread: int, address: int) -> None:
        task = self._tasks[address][0]
        assert task.parent is not None
        self._end(task, task.parent)

    # Waiting for them

    def work_until(self, is_done: Callable[[], bool], reason: str, any_task: bool = False) -> None:
        """Runs ready tasks meanwhile: any at a barrier, or else the current task's offspring."""
        me = self._threads.me
        while not is_done():
            if not self._run_one(me, any_task):
                self._scheduler.wait(me.team.waiters, reason)

    def _run_one(self, me: Member, any_task: bool) -> bool:
        ready = me.team.ready_tasks
        for index in range(len(ready)) if any_task else reversed(range(len(ready))):
            if any_task or _descends(ready[index], me.task):
                self._run(ready.pop(index))
                return True
        return False

    @external("__kmpc_omp_taskwait")
    def taskwait(self, ident: int, thread: int) -> int:
        task = self._threads.me.task
        self.work_until(lambda: not task.unfinished_children, "at a taskwait")
        return 0

    @external("__kmpc_omp_taskwait_deps_51")
    def wait_for_dependences(
        self, ident: int, thread: int, count: int, array: int, *_: int
    ) -> None:
        waiter = Task(self._threads.controls)
        self._depend(waiter, count, array, record=False)
        self.work_until(lambda: not waiter.blockers, "for a task's dependences")

    @external("__kmpc_omp_taskyield")
    def taskyield(self, ident: int, thread: int, unused: int) -> int:
        self._run_one(self._threads.me, any_task=False)
        self._scheduler.pause()
        return 0

    @external("__kmpc_taskgroup")
    def taskgroup(self, ident: int, thread: int) -> None:
        task = self._threads.me.task
        task.group = TaskGroup(task.group)

    @external("__kmpc_end_taskgroup")
    def end_taskgroup(self, ident: int, thread: int) -> None:
        machine, task = self._machine, self._threads.me.task
        group = task.group
        assert group is not None
        self.work_until(lambda: not group.unfinished, "at the end of a taskgroup")
        for reduction in group.reductions:
            for _, copy in sorted(reduction.copies.items()):
                machine.call(reduction.combine, reduction.shared, copy)
                if reduction.finalize:
                    machine.call(reduction.finalize, copy)
                machine.free(machine.block_to_free(copy))
        task.group = group.outer

    # Reductions

    @external("__kmpc_taskred_init")
    def declare_reductions(self, thread: int, count: int, array: int) -> int:
        group = self._threads.me.task.group
        assert group is not None
        for index in range(count):
            shared, original, *rest, _ = self._machine.load_fields(
                runtime.TASK_REDUCTION, array, index
            )
            group.reductions.append(Reduction(shared, original or shared, *rest))
        return 0

    @external("__kmpc_task_reduction_get_th_data")
    def reduction_copy(self, thread: int, handle: int, item: int) -> int:
        me = self._threads.me
        group = me.task.group
        while group is not None:
            for reduction in group.reductions:
                if item == reduction.shared or reduction.is_in_copy(item):
                    return self._copy_for(reduction, me.number)
            group = group.outer
        raise Fault.here("no enclosing taskgroup reduces this variable")

    def _copy_for(self, reduction: Reduction, thread: int) -> int:
        if thread not in reduction.copies:
            reduction.copies[thread] = copy = self._machine.allocate_here(reduction.size).address
            if reduction.initialize:
                self._machine.call(reduction.initialize, copy, reduction.original)
        return reduction.copies[thread]


def _descends(task: Task, ancestor: Task) -> bool:
    parent = task.parent
    while parent is not None and parent is not ancestor:
        parent = parent.parent
    return parent is ancestor
