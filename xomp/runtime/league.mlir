// Runs a league of teams on a CPU.
//
// libomp's leagues need a thread for every team at once, and cap each team. So the teams are xomp's
// own: a few *runners* take them in turn. A lone runner is the thread that met the construct, and
// its parallel regions are ordinary ones. Several are a league of libomp's.

!ptr = !llvm.ptr
// A team's number, the size of its league, and how many more threads it may have.
!team = !llvm.struct<(i32, i32, i64)>
// The function that each team runs and its argument; then the numbers of teams and of runners, the
// most threads that a team may have, and the size of a parallel region that asks for none.
!league = !llvm.struct<(ptr, ptr, i32, i32, i32, i32)>

// The team that each thread works for, or null, by global thread number. Linux's default limit on
// memory mappings allows a process no more threads.
llvm.mlir.global internal @xomp.league.teams() : !llvm.array<32768 x ptr> {
  %none = llvm.mlir.zero : !llvm.array<32768 x ptr>
  llvm.return %none : !llvm.array<32768 x ptr>
}

// This thread's place in that table.
llvm.func internal @xomp.league.slot() -> !ptr {
  %nowhere = llvm.mlir.zero : !ptr
  %size = llvm.mlir.constant(32768 : i32) : i32
  %teams = llvm.mlir.addressof @xomp.league.teams : !ptr
  %thread = llvm.call @__kmpc_global_thread_num(%nowhere) : (!ptr) -> i32
  %index = llvm.urem %thread, %size : i32
  %slot = llvm.getelementptr inbounds %teams[%index] : (!ptr, i32) -> !ptr, !ptr
  llvm.return %slot : !ptr
}

llvm.func internal @xomp.league.run(%ident: !ptr, %league: !ptr) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %fields = llvm.load %league : !ptr -> !league
  %runners = llvm.extractvalue %fields[3] : !league
  %is_alone = llvm.icmp "eq" %runners, %one : i32
  llvm.cond_br %is_alone, ^alone, ^fork
^alone:
  llvm.call @xomp.league.take_turns(%ident, %league, %zero, %one) : (!ptr, !ptr, i32, i32) -> ()
  llvm.return
^fork:
  %two = llvm.mlir.constant(2 : i32) : i32
  %runner = llvm.mlir.addressof @xomp.league.runner : !ptr
  %limit = llvm.extractvalue %fields[4] : !league
  %thread = llvm.call @__kmpc_global_thread_num(%ident) : (!ptr) -> i32
  llvm.call @__kmpc_push_num_teams(%ident, %thread, %runners, %limit) : (!ptr, i32, i32, i32) -> ()
  llvm.call @__kmpc_fork_teams(%ident, %two, %runner, %ident, %league)
      vararg(!llvm.func<void (ptr, i32, ptr, ...)>) : (!ptr, i32, !ptr, !ptr, !ptr) -> ()
  llvm.return
}

llvm.func internal @xomp.league.runner(%thread: !ptr, %bound: !ptr, %ident: !ptr, %league: !ptr) {
  %first = llvm.call @omp_get_team_num() : () -> i32
  %stride = llvm.call @omp_get_num_teams() : () -> i32
  llvm.call @xomp.league.take_turns(%ident, %league, %first, %stride) : (!ptr, !ptr, i32, i32) -> ()
  llvm.return
}

// Runs every `stride`-th team from `first`, and leaves the thread as it found it.
llvm.func internal @xomp.league.take_turns(%ident: !ptr, %league: !ptr, %first: i32, %stride: i32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %team = llvm.alloca %one x !team : (i64) -> !ptr
  %fields = llvm.load %league : !ptr -> !league
  %body = llvm.extractvalue %fields[0] : !league
  %frame = llvm.extractvalue %fields[1] : !league
  %teams = llvm.extractvalue %fields[2] : !league
  %limit = llvm.extractvalue %fields[4] : !league
  %threads = llvm.extractvalue %fields[5] : !league

  %thread = llvm.call @__kmpc_global_thread_num(%ident) : (!ptr) -> i32
  %slot = llvm.call @xomp.league.slot() : () -> !ptr
  %old_team = llvm.load %slot : !ptr -> !ptr
  %old_limit = llvm.call @omp_get_thread_limit() : () -> i32
  %old_threads = llvm.call @omp_get_max_threads() : () -> i32
  llvm.store %team, %slot : !ptr, !ptr
  llvm.call @__kmpc_set_thread_limit(%ident, %thread, %limit) : (!ptr, i32, i32) -> ()
  llvm.call @omp_set_num_threads(%threads) : (i32) -> ()

  %size_at = llvm.getelementptr inbounds %team[0, 1] : (!ptr) -> !ptr, !team
  %spare_at = llvm.getelementptr inbounds %team[0, 2] : (!ptr) -> !ptr, !team
  %wide_limit = llvm.sext %limit : i32 to i64
  %spare = llvm.sub %wide_limit, %one : i64
  // In 64 bits, the last step cannot overflow.
  %start = llvm.sext %first : i32 to i64
  %end = llvm.sext %teams : i32 to i64
  %step = llvm.sext %stride : i32 to i64
  llvm.br ^test(%start : i64)
^test(%turn: i64):
  %is_due = llvm.icmp "slt" %turn, %end : i64
  llvm.cond_br %is_due, ^run, ^done
^run:
  %number = llvm.trunc %turn : i64 to i32
  llvm.store %number, %team : i32, !ptr
  llvm.store %teams, %size_at : i32, !ptr
  llvm.store %spare, %spare_at : i64, !ptr
  llvm.call %body(%frame) : !ptr, (!ptr) -> ()
  %next = llvm.add %turn, %step : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.store %old_team, %slot : !ptr, !ptr
  llvm.call @__kmpc_set_thread_limit(%ident, %thread, %old_limit) : (!ptr, i32, i32) -> ()
  llvm.call @omp_set_num_threads(%old_threads) : (i32) -> ()
  llvm.return
}

// How many of the workers that a parallel region wants its team can spare, however its regions are
// nested. Outside a team there is no limit.
llvm.func internal @xomp.league.borrow(%team: !ptr, %wanted: i64) -> i64 {
  %null = llvm.mlir.zero : !ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %is_outside = llvm.icmp "eq" %team, %null : !ptr
  llvm.cond_br %is_outside, ^outside, ^inside
^outside:
  llvm.return %wanted : i64
^inside:
  %spare_at = llvm.getelementptr inbounds %team[0, 2] : (!ptr) -> !ptr, !team
  %spare = llvm.atomicrmw sub %spare_at, %wanted monotonic : !ptr, i64
  %available = llvm.intr.smax(%spare, %zero) : (i64, i64) -> i64
  %granted = llvm.intr.smin(%wanted, %available) : (i64, i64) -> i64
  %denied = llvm.sub %wanted, %granted : i64
  llvm.call @xomp.league.give_back(%team, %denied) : (!ptr, i64) -> ()
  llvm.return %granted : i64
}

llvm.func internal @xomp.league.give_back(%team: !ptr, %workers: i64) {
  %null = llvm.mlir.zero : !ptr
  %is_outside = llvm.icmp "eq" %team, %null : !ptr
  llvm.cond_br %is_outside, ^done, ^inside
^inside:
  %spare_at = llvm.getelementptr inbounds %team[0, 2] : (!ptr) -> !ptr, !team
  %spare = llvm.atomicrmw add %spare_at, %workers monotonic : !ptr, i64
  llvm.br ^done
^done:
  llvm.return
}

// The program calls the next four in place of libomp's.

llvm.func internal @xomp.league.omp_get_team_num() -> i32 {
  %null = llvm.mlir.zero : !ptr
  %slot = llvm.call @xomp.league.slot() : () -> !ptr
  %team = llvm.load %slot : !ptr -> !ptr
  %is_outside = llvm.icmp "eq" %team, %null : !ptr
  llvm.cond_br %is_outside, ^outside, ^inside
^outside:
  %libomps = llvm.call @omp_get_team_num() : () -> i32
  llvm.return %libomps : i32
^inside:
  %number = llvm.load %team : !ptr -> i32
  llvm.return %number : i32
}

llvm.func internal @xomp.league.omp_get_num_teams() -> i32 {
  %null = llvm.mlir.zero : !ptr
  %slot = llvm.call @xomp.league.slot() : () -> !ptr
  %team = llvm.load %slot : !ptr -> !ptr
  %is_outside = llvm.icmp "eq" %team, %null : !ptr
  llvm.cond_br %is_outside, ^outside, ^inside
^outside:
  %libomps = llvm.call @omp_get_num_teams() : () -> i32
  llvm.return %libomps : i32
^inside:
  %size_at = llvm.getelementptr inbounds %team[0, 1] : (!ptr) -> !ptr, !team
  %size = llvm.load %size_at : !ptr -> i32
  llvm.return %size : i32
}

// In its own leagues libomp counts a region of one thread as active.
llvm.func internal @xomp.league.omp_get_active_level() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %innermost = llvm.call @omp_get_level() : () -> i32
  llvm.br ^test(%innermost, %zero : i32, i32)
^test(%level: i32, %count: i32):
  %is_region = llvm.icmp "sgt" %level, %zero : i32
  llvm.cond_br %is_region, ^count, ^done
^count:
  %size = llvm.call @omp_get_team_size(%level) : (i32) -> i32
  %is_active = llvm.icmp "sgt" %size, %one : i32
  %active = llvm.zext %is_active : i1 to i32
  %total = llvm.add %count, %active : i32
  %outer = llvm.sub %level, %one : i32
  llvm.br ^test(%outer, %total : i32, i32)
^done:
  llvm.return %count : i32
}

llvm.func internal @xomp.league.omp_in_parallel() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %levels = llvm.call @xomp.league.omp_get_active_level() : () -> i32
  %any = llvm.intr.smin(%levels, %one) : (i32, i32) -> i32
  llvm.return %any : i32
}
