// Gives a target region on a CPU a thread that libomp has not met.

!ptr = !llvm.ptr

// Whether this thread is in a team or a league, which the region would see.
llvm.func internal @xomp.thread.is_nested() -> i1 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %level = llvm.call @omp_get_level() : () -> i32
  %teams = llvm.call @omp_get_num_teams() : () -> i32
  %in_team = llvm.icmp "ne" %level, %zero : i32
  %in_league = llvm.icmp "ne" %teams, %one : i32
  %is_nested = llvm.or %in_team, %in_league : i1
  llvm.return %is_nested : i1
}

llvm.mlir.global private constant @xomp.thread.failure(
    "%s: error: no thread could be started for this target region\0A\00") : !llvm.array<62 x i8>

// Runs `start(packet)` on a new thread, and waits for it. The packet's first field is for `adopt`.
llvm.func internal @xomp.thread.run(%start: !ptr, %packet: !ptr, %place: !ptr) {
  %null = llvm.mlir.zero : !ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %thread_at = llvm.alloca %one x i64 : (i32) -> !ptr
  %team_size = llvm.call @omp_get_max_threads() : () -> i32
  llvm.store %team_size, %packet : i32, !ptr
  %status = llvm.call @pthread_create(%thread_at, %null, %start, %packet) : (!ptr, !ptr, !ptr, !ptr) -> i32
  %has_started = llvm.icmp "eq" %status, %zero : i32
  llvm.cond_br %has_started, ^wait, ^fail
^wait:
  %thread = llvm.load %thread_at : !ptr -> i64
  %joined = llvm.call @pthread_join(%thread, %null) : (i64, !ptr) -> i32
  llvm.return
^fail:
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %format = llvm.mlir.addressof @xomp.thread.failure : !ptr
  %written = llvm.call @dprintf(%stderr, %format, %place)
      vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !ptr, !ptr) -> i32
  llvm.call @exit(%one) : (i32) -> ()
  llvm.return
}

// The new thread calls this first. Start-up code may have raised libomp's default team size, to
// make room for large teams.
llvm.func internal @xomp.thread.adopt(%packet: !ptr) {
  %team_size = llvm.load %packet : !ptr -> i32
  llvm.call @omp_set_num_threads(%team_size) : (i32) -> ()
  llvm.return
}
