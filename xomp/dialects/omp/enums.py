"""The keywords of OpenMP's clauses, under the names of MLIR's enumerations."""

from enum import Flag, StrEnum, auto


class ClauseMapFlags(Flag):
    """A map type and its modifiers. The runtime numbers these bits differently."""

    NONE = 0
    STORAGE = auto()
    TO = auto()
    FROM = auto()
    ALWAYS = auto()
    DEL = auto()
    RETURN_PARAM = auto()
    PRIV = auto()
    LITERAL = auto()
    IMPLICIT = auto()
    CLOSE = auto()
    PRESENT = auto()
    OMPX_HOLD = auto()
    ATTACH = auto()
    ATTACH_ALWAYS = auto()
    ATTACH_NONE = auto()
    ATTACH_AUTO = auto()
    REF_PTR = auto()
    REF_PTEE = auto()
    REF_PTR_PTEE = auto()
    IS_DEVICE_PTR = auto()
    PTR_AND_OBJ = auto()  # MLIR 22 does not have it.
    DELETE = DEL
    PRIVATE = PRIV


class ClauseRequires(Flag):
    """What the `requires` directives of a module ask of its devices."""

    NONE = 0
    REVERSE_OFFLOAD = auto()
    UNIFIED_ADDRESS = auto()
    UNIFIED_SHARED_MEMORY = auto()
    DYNAMIC_ALLOCATORS = auto()


class ClauseBindKind(StrEnum):
    """The threads that share an `omp.loop`."""

    PARALLEL = auto()
    TEAMS = auto()
    THREAD = auto()


class ClauseCancellationConstructType(StrEnum):
    """The kind of region that is cancelled."""

    PARALLEL = auto()
    LOOP = auto()
    SECTIONS = auto()
    TASKGROUP = auto()


class ClauseDepend(StrEnum):
    """The side of a dependence between iterations."""

    SOURCE = "dependsource"
    SINK = "dependsink"


class ClauseGrainsizeType(StrEnum):
    """The modifier of `grainsize`."""

    STRICT = auto()


class ClauseMemoryOrderKind(StrEnum):
    """The ordering of an atomic access."""

    SEQ_CST = auto()
    ACQ_REL = auto()
    ACQUIRE = auto()
    RELEASE = auto()
    RELAXED = auto()


class ClauseNumTasksType(StrEnum):
    """The modifier of `num_tasks`."""

    STRICT = auto()


class ClauseNumThreadsType(StrEnum):
    """The modifier of `num_threads`."""

    STRICT = auto()


class ClauseOrderKind(StrEnum):
    """The order in which iterations may run."""

    CONCURRENT = auto()


class ClauseProcBindKind(StrEnum):
    """Where the threads of a team are placed."""

    PRIMARY = auto()
    MASTER = auto()
    CLOSE = auto()
    SPREAD = auto()


class ClauseScheduleKind(StrEnum):
    """How iterations are dealt to threads."""

    STATIC = auto()
    DYNAMIC = auto()
    GUIDED = auto()
    AUTO = auto()
    RUNTIME = auto()
    DISTRIBUTE = auto()


class ClauseTaskDepend(StrEnum):
    """How a task uses the variable that it depends on."""

    IN = "taskdependin"
    OUT = "taskdependout"
    INOUT = "taskdependinout"
    MUTEXINOUTSET = "taskdependmutexinoutset"
    INOUTSET = "taskdependinoutset"
    DEPOBJ = "taskdependdepobj"
    """The variable is a depend object, and stands for the dependences in it. Not in MLIR."""
    ALL_MEMORY = "taskdependallmemory"
    """`inout` on every address, whichever variable is named. Not in MLIR."""


class DataSharingClauseType(StrEnum):
    """Whether a private copy starts from the original's value."""

    PRIVATE = auto()
    FIRSTPRIVATE = auto()


class DeclareTargetCaptureClause(StrEnum):
    """The clause of `declare target` that named a symbol."""

    NONE = auto()
    TO = auto()
    LINK = auto()
    ENTER = auto()


class DeclareTargetDeviceType(StrEnum):
    """Where a `declare target` symbol exists."""

    ANY = auto()
    HOST = auto()
    NOHOST = auto()


class KernelType(StrEnum):
    """How a target region runs on a GPU. MLIR 22 does not have it."""

    GENERIC = auto()
    SPMD = auto()
    SPMD_NO_LOOP = auto()
    BARE = auto()


class OrderModifier(StrEnum):
    """The modifier of `order`."""

    REPRODUCIBLE = auto()
    UNCONSTRAINED = auto()


class ReductionModifier(StrEnum):
    """The modifier of `reduction`."""

    DEFAULT = "defaultmod"
    INSCAN = auto()
    TASK = auto()


class ScheduleModifier(StrEnum):
    """The modifier of `schedule`."""

    NONE = auto()
    MONOTONIC = auto()
    NONMONOTONIC = auto()
    SIMD = auto()


class VariableCaptureKind(StrEnum):
    """How a mapped variable reaches the kernel."""

    THIS = "This"
    BY_REF = "ByRef"
    BY_COPY = "ByCopy"
    VLA_TYPE = "VLAType"
