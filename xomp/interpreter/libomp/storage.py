"""Threadprivate variables and memory allocators."""

from xomp.interpreter.libomp.state import Threads
from xomp.interpreter.machine import INT, WORD, Machine, external
from xomp.interpreter.memory import read_bytes

_FIRST_CUSTOM_ALLOCATOR = 1025
_ALIGNMENT_TRAIT = 2
_TRAIT_SIZE = 16


class Storage:
    def __init__(self, machine: Machine, threads: Threads) -> None:
        self._machine = machine
        self._threads = threads
        self._initial_values: dict[int, bytes] = {}
        self._copies: dict[tuple[int, int], int] = {}
        self._alignments: dict[int, int] = {}
        """Of each allocator that the program made. No other trait has an effect."""

    @external("__kmpc_threadprivate_cached")
    def threadprivate(self, ident: int, thread: int, original: int, size: int, cache: int) -> int:
        if original not in self._initial_values:
            self._initial_values[original] = read_bytes(original, size)
        number = self._threads.me.global_number
        if not number:
            return original
        if (original, number) not in self._copies:
            copy = self._machine.allocate_bytes(self._initial_values[original])
            self._copies[original, number] = copy
        return self._copies[original, number]

    @external()
    def omp_init_allocator(self, space: int, count: int, traits: int) -> int:
        handle = _FIRST_CUSTOM_ALLOCATOR + len(self._alignments)
        self._alignments[handle] = 1
        for trait in range(traits, traits + count * _TRAIT_SIZE, _TRAIT_SIZE):
            if self._machine.load(INT, trait) == _ALIGNMENT_TRAIT:
                self._alignments[handle] = self._machine.load(WORD, trait + WORD.size)
        return handle

    @external("omp_init_allocator_")
    def init_allocator_by_reference(self, space: int, count: int, traits: int) -> int:
        return self.omp_init_allocator(space, self._machine.load(INT, count), traits)

    @external()
    def omp_destroy_allocator(self, allocator: int) -> None:
        pass

    @external()
    def omp_aligned_alloc(self, alignment: int, size: int, allocator: int) -> int:
        required = self._alignments.get(allocator or self._threads.controls.allocator, 1)
        allocate = self._machine.externals["aligned_alloc"]
        return allocate(max(alignment, required), size) if size else 0

    @external()
    def omp_alloc(self, size: int, allocator: int) -> int:
        return self.omp_aligned_alloc(1, size, allocator)

    @external()
    def omp_calloc(self, count: int, size: int, allocator: int) -> int:
        return self.omp_aligned_alloc(1, count * size, allocator)

    @external()
    def omp_aligned_calloc(self, alignment: int, count: int, size: int, allocator: int) -> int:
        return self.omp_aligned_alloc(alignment, count * size, allocator)

    @external()
    def omp_realloc(self, old: int, size: int, allocator: int, old_allocator: int) -> int:
        new = self.omp_alloc(size, allocator)
        if old and new:
            self._machine.copy(new, old, min(size, self._machine.block_to_free(old).size))
        self.omp_free(old, old_allocator)
        return new

    @external()
    def omp_free(self, address: int, allocator: int) -> None:
        self._machine.externals["free"](address)
