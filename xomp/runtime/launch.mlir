// Launches a CPU kernel by calling it, if none of its entries has anything to do.
//
// An entry is *idle* if mapping and unmapping it would leave both memories as they are. A *survey*
// visits every entry, and the components that mappers push, and notes whether all of them are idle.

!ptr = !llvm.ptr
!grid = !llvm.array<3 x i32>
!arguments = !llvm.struct<(i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, !grid, !grid, i32)>

// The one device whose kernels may be called. It starts as a number that no launch asks for.
llvm.mlir.global internal @xomp.launch.device(-9223372036854775808 : i64) : i64
// The survey's verdict. Mappers are given its address in place of libomptarget's handle.
llvm.mlir.global internal @xomp.launch.all_idle(false) : i1

llvm.mlir.global private constant @xomp.launch.info("LIBOMPTARGET_INFO\00") : !llvm.array<18 x i8>
llvm.mlir.global private constant @xomp.launch.profile("LIBOMPTARGET_PROFILE\00") : !llvm.array<21 x i8>
llvm.mlir.global private constant @xomp.launch.tools("OMP_TOOL_LIBRARIES\00") : !llvm.array<19 x i8>

// Each device loads its own image on first use, and `dlsym` finds the first to be loaded. So this
// runs at start-up, and loads that of the default device. A launch that is traced must be seen.
llvm.func internal @xomp.launch.choose_device() {
  %null = llvm.mlir.zero : !ptr
  %info = llvm.mlir.addressof @xomp.launch.info : !ptr
  %profile = llvm.mlir.addressof @xomp.launch.profile : !ptr
  %tools = llvm.mlir.addressof @xomp.launch.tools : !ptr
  %info_value = llvm.call @getenv(%info) : (!ptr) -> !ptr
  %profile_value = llvm.call @getenv(%profile) : (!ptr) -> !ptr
  %tools_value = llvm.call @getenv(%tools) : (!ptr) -> !ptr
  %no_info = llvm.icmp "eq" %info_value, %null : !ptr
  %no_profile = llvm.icmp "eq" %profile_value, %null : !ptr
  %no_tools = llvm.icmp "eq" %tools_value, %null : !ptr
  %no_log = llvm.and %no_info, %no_profile : i1
  %is_untraced = llvm.and %no_log, %no_tools : i1
  llvm.cond_br %is_untraced, ^untraced, ^done
^untraced:
  %default = llvm.call @omp_get_default_device() : () -> i32
  %count = llvm.call @omp_get_num_devices() : () -> i32
  %is_device = llvm.icmp "ult" %default, %count : i32
  llvm.cond_br %is_device, ^load, ^done
^load:
  %chosen = llvm.mlir.addressof @xomp.launch.device : !ptr
  %number = llvm.sext %default : i32 to i64
  llvm.store %number, %chosen : i64, !ptr
  %unused = llvm.call @xomp.launch.on_device(%chosen) : (!ptr) -> !ptr
  llvm.br ^done
^done:
  llvm.return
}

// In place of `__tgt_target_kernel`. It also takes the kernel's name, and a place for its address.
llvm.func internal @xomp.launch.kernel(%ident: !ptr, %device: i64, %teams: i32, %threads: i32,
    %region_id: !ptr, %arguments: !ptr, %name: !ptr, %memo: !ptr) -> i32 {
  %null = llvm.mlir.zero : !ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %most_parameters = llvm.mlir.constant(64 : i64) : i64
  %parameters = llvm.alloca %most_parameters x !ptr : (i64) -> !ptr
  %chosen_at = llvm.mlir.addressof @xomp.launch.device : !ptr
  %chosen = llvm.load %chosen_at : !ptr -> i64
  %is_chosen = llvm.icmp "eq" %device, %chosen : i64
  llvm.cond_br %is_chosen, ^ask_threads, ^libomptarget
^ask_threads:  // The call holds no reference to the data, so no other thread may be unmapping it.
  %thread = llvm.call @__kmpc_global_thread_num(%ident) : (!ptr) -> i32
  %level = llvm.call @omp_get_level() : () -> i32
  %league = llvm.call @omp_get_num_teams() : () -> i32
  %other_teams = llvm.sub %league, %one : i32
  %in_team = llvm.or %thread, %level : i32
  %company = llvm.or %in_team, %other_teams : i32
  %is_alone = llvm.icmp "eq" %company, %zero : i32
  llvm.cond_br %is_alone, ^recall, ^libomptarget
^recall:
  %known = llvm.load %memo : !ptr -> !ptr
  %is_known = llvm.icmp "ne" %known, %null : !ptr
  llvm.cond_br %is_known, ^survey(%known : !ptr), ^find
^find:
  %found = llvm.call @dlsym(%null, %name) : (!ptr, !ptr) -> !ptr
  llvm.store %found, %memo : !ptr, !ptr
  %is_found = llvm.icmp "ne" %found, %null : !ptr
  llvm.cond_br %is_found, ^survey(%found : !ptr), ^libomptarget
^survey(%kernel: !ptr):
  %all_idle = llvm.call @xomp.launch.survey(%arguments, %parameters) : (!ptr, !ptr) -> i1
  llvm.cond_br %all_idle, ^call, ^libomptarget
^call:
  llvm.call @xomp.launch.call(%kernel, %parameters) : (!ptr, !ptr) -> ()
  llvm.return %zero : i32
^libomptarget:
  %status = llvm.call @__tgt_target_kernel(%ident, %device, %teams, %threads, %region_id, %arguments)
      : (!ptr, i64, i32, i32, !ptr, !ptr) -> i32
  llvm.return %status : i32
}

// Calls a kernel with an array of parameters. The compiler defines it, since it knows their number.
llvm.func @xomp.launch.call(!ptr, !ptr)

// Whether all of a launch's entries are idle. It also writes the kernel's parameters.
llvm.func internal @xomp.launch.survey(%arguments: !ptr, %parameters: !ptr) -> i1 {
  %null = llvm.mlir.zero : !ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %true = llvm.mlir.constant(true) : i1
  %LITERAL = llvm.mlir.constant(0x100 : i64) : i64
  %TARGET_PARAM = llvm.mlir.constant(0x20 : i64) : i64
  %verdict = llvm.mlir.addressof @xomp.launch.all_idle : !ptr
  llvm.store %true, %verdict : i1, !ptr
  %fields = llvm.load %arguments : !ptr -> !arguments
  %narrow_count = llvm.extractvalue %fields[1] : !arguments
  %bases = llvm.extractvalue %fields[2] : !arguments
  %begins = llvm.extractvalue %fields[3] : !arguments
  %sizes = llvm.extractvalue %fields[4] : !arguments
  %types = llvm.extractvalue %fields[5] : !arguments
  %mappers = llvm.extractvalue %fields[7] : !arguments
  %count = llvm.sext %narrow_count : i32 to i64
  // The first parameter is libomptarget's own, and null on this device.
  llvm.br ^pass(%zero, %parameters, %null : i64, !ptr, !ptr)
^pass(%following: i64, %slot: !ptr, %parameter: !ptr):
  llvm.store %parameter, %slot : !ptr, !ptr
  %next_slot = llvm.getelementptr %slot[1] : (!ptr) -> !ptr, !ptr
  llvm.br ^loop(%following : i64)
^loop(%i: i64):
  %is_entry = llvm.icmp "slt" %i, %count : i64
  llvm.cond_br %is_entry, ^entry, ^done
^entry:
  %base_at = llvm.getelementptr %bases[%i] : (!ptr, i64) -> !ptr, !ptr
  %begin_at = llvm.getelementptr %begins[%i] : (!ptr, i64) -> !ptr, !ptr
  %size_at = llvm.getelementptr %sizes[%i] : (!ptr, i64) -> !ptr, i64
  %type_at = llvm.getelementptr %types[%i] : (!ptr, i64) -> !ptr, i64
  %base = llvm.load %base_at : !ptr -> !ptr
  %begin = llvm.load %begin_at : !ptr -> !ptr
  %size = llvm.load %size_at : !ptr -> i64
  %type = llvm.load %type_at : !ptr -> i64
  %is_literal = llvm.call @xomp.launch.has(%type, %LITERAL) : (i64, i64) -> i1
  %has_no_mappers = llvm.icmp "eq" %mappers, %null : !ptr
  %is_plain = llvm.or %is_literal, %has_no_mappers : i1
  llvm.cond_br %is_plain, ^visit(%size, %type : i64, i64), ^find_mapper
^find_mapper:
  %mapper_at = llvm.getelementptr %mappers[%i] : (!ptr, i64) -> !ptr, !ptr
  %mapper = llvm.load %mapper_at : !ptr -> !ptr
  %has_mapper = llvm.icmp "ne" %mapper, %null : !ptr
  llvm.cond_br %has_mapper, ^components, ^visit(%size, %type : i64, i64)
^components:  // The entry itself then only needs its address.
  llvm.call %mapper(%verdict, %base, %begin, %size, %type, %null)
      : !ptr, (!ptr, !ptr, !ptr, i64, i64, !ptr) -> ()
  llvm.br ^visit(%zero, %zero : i64, i64)
^visit(%own_size: i64, %own_type: i64):
  %address = llvm.call @xomp.launch.visit(%base, %begin, %own_size, %own_type)
      : (!ptr, !ptr, i64, i64) -> !ptr
  %next = llvm.add %i, %one : i64
  %is_parameter = llvm.call @xomp.launch.has(%type, %TARGET_PARAM) : (i64, i64) -> i1
  llvm.cond_br %is_parameter, ^pass(%next, %next_slot, %address : i64, !ptr, !ptr), ^loop(%next : i64)
^done:
  %all_idle = llvm.load %verdict : !ptr -> i1
  llvm.return %all_idle : i1
}

// Adds an entry to the verdict, and gives its base as the kernel receives it.
llvm.func internal @xomp.launch.visit(%base: !ptr, %begin: !ptr, %size: i64, %type: i64) -> !ptr {
  %null = llvm.mlir.zero : !ptr
  %LITERAL = llvm.mlir.constant(0x100 : i64) : i64
  %ATTACH = llvm.mlir.constant(0x4000 : i64) : i64
  %verdict = llvm.mlir.addressof @xomp.launch.all_idle : !ptr
  %so_far = llvm.load %verdict : !ptr -> i1
  %is_literal = llvm.call @xomp.launch.has(%type, %LITERAL) : (i64, i64) -> i1
  llvm.cond_br %is_literal, ^skip, ^mapped
^mapped:
  llvm.cond_br %so_far, ^look, ^skip
^look:
  %is_attachment = llvm.call @xomp.launch.has(%type, %ATTACH) : (i64, i64) -> i1
  llvm.cond_br %is_attachment, ^attachment, ^range
^attachment:
  %is_attached = llvm.call @xomp.launch.is_attached(%base, %begin, %size) : (!ptr, !ptr, i64) -> i1
  llvm.br ^note(%is_attached, %base : i1, !ptr)
^range:
  %found = llvm.call @xomp.launch.on_device(%begin) : (!ptr) -> !ptr
  %is_present = llvm.icmp "ne" %found, %null : !ptr
  llvm.cond_br %is_present, ^present, ^absent
^present:
  %stays = llvm.call @xomp.launch.stays(%begin, %found, %size, %type) : (!ptr, !ptr, i64, i64) -> i1
  %translated = llvm.call @xomp.launch.translate(%base, %begin, %found) : (!ptr, !ptr, !ptr) -> !ptr
  llvm.br ^note(%stays, %translated : i1, !ptr)
^absent:
  %in_place = llvm.call @xomp.launch.is_scalar_in_and_out(%size, %type) : (i64, i64) -> i1
  llvm.br ^note(%in_place, %base : i1, !ptr)
^note(%is_idle: i1, %address: !ptr):
  llvm.store %is_idle, %verdict : i1, !ptr
  llvm.return %address : !ptr
^skip:
  llvm.return %base : !ptr
}

// Whether a range that starts on the device at `%found` is idle.
llvm.func internal @xomp.launch.stays(%begin: !ptr, %found: !ptr, %size: i64, %type: i64) -> i1 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %all_but_member_of = llvm.mlir.constant(0xFFFFFFFFFFFF : i64) : i64
  %IMPLICIT = llvm.mlir.constant(0x200 : i64) : i64
  %TO.FROM.TARGET_PARAM.IMPLICIT.PRESENT = llvm.mlir.constant(0x1223 : i64) : i64
  %bits = llvm.and %type, %all_but_member_of : i64
  %harmless = llvm.and %type, %TO.FROM.TARGET_PARAM.IMPLICIT.PRESENT : i64
  %is_harmless = llvm.icmp "eq" %bits, %harmless : i64
  // An implicit map may be present in part. For any other, libomptarget reports that.
  %is_implicit = llvm.call @xomp.launch.has(%type, %IMPLICIT) : (i64, i64) -> i1
  %is_one_byte = llvm.icmp "sle" %size, %one : i64
  %fits = llvm.or %is_implicit, %is_one_byte : i1
  llvm.cond_br %fits, ^answer(%is_harmless : i1), ^find_end
^find_end:
  %last = llvm.sub %size, %one : i64
  %end = llvm.getelementptr %begin[%last] : (!ptr, i64) -> !ptr, i8
  %expected = llvm.getelementptr %found[%last] : (!ptr, i64) -> !ptr, i8
  %found_end = llvm.call @xomp.launch.on_device(%end) : (!ptr) -> !ptr
  %is_whole = llvm.icmp "eq" %found_end, %expected : !ptr
  %both = llvm.and %is_harmless, %is_whole : i1
  llvm.br ^answer(%both : i1)
^answer(%is_idle: i1):
  llvm.return %is_idle : i1
}

// A scalar that goes in and comes back, as a reduction's does, need not be copied.
llvm.func internal @xomp.launch.is_scalar_in_and_out(%size: i64, %type: i64) -> i1 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %largest_scalar = llvm.mlir.constant(16 : i64) : i64
  %TARGET_PARAM.IMPLICIT = llvm.mlir.constant(0x220 : i64) : i64
  %TO.FROM.TARGET_PARAM.IMPLICIT = llvm.mlir.constant(0x223 : i64) : i64
  %bits = llvm.or %type, %TARGET_PARAM.IMPLICIT : i64
  %is_in_and_out = llvm.icmp "eq" %bits, %TO.FROM.TARGET_PARAM.IMPLICIT : i64
  %last = llvm.sub %size, %one : i64
  %is_scalar = llvm.icmp "ult" %last, %largest_scalar : i64
  %both = llvm.and %is_in_and_out, %is_scalar : i1
  llvm.return %both : i1
}

// Whether the device's copy of a pointer or descriptor is already what it would become.
llvm.func internal @xomp.launch.is_attached(%pointer: !ptr, %data: !ptr, %size: i64) -> i1 {
  %null = llvm.mlir.zero : !ptr
  %copy = llvm.call @xomp.launch.on_device(%pointer) : (!ptr) -> !ptr
  %has_copy = llvm.icmp "ne" %copy, %null : !ptr
  llvm.cond_br %has_copy, ^compare, ^no_copy
^no_copy:  // There is nothing to attach, unless the pointer is in a scalar left in place.
  %largest_scalar = llvm.mlir.constant(16 : i64) : i64
  %is_descriptor = llvm.icmp "sgt" %size, %largest_scalar : i64
  llvm.return %is_descriptor : i1
^compare:
  %found = llvm.call @xomp.launch.on_device(%data) : (!ptr) -> !ptr
  %is_present = llvm.icmp "ne" %found, %null : !ptr
  %on_host = llvm.load %pointer : !ptr -> !ptr
  %aim = llvm.call @xomp.launch.translate(%on_host, %data, %found) : (!ptr, !ptr, !ptr) -> !ptr
  %on_device = llvm.load %copy : !ptr -> !ptr
  %is_same_address = llvm.icmp "eq" %on_device, %aim : !ptr
  %is_aimed = llvm.and %is_present, %is_same_address : i1
  %zero = llvm.mlir.constant(0 : i32) : i32
  %address_size = llvm.mlir.constant(8 : i64) : i64
  %bounds_size = llvm.sub %size, %address_size : i64
  %bounds = llvm.getelementptr %pointer[1] : (!ptr) -> !ptr, !ptr
  %copied_bounds = llvm.getelementptr %copy[1] : (!ptr) -> !ptr, !ptr
  %difference = llvm.call @memcmp(%copied_bounds, %bounds, %bounds_size) : (!ptr, !ptr, i64) -> i32
  %has_same_bounds = llvm.icmp "eq" %difference, %zero : i32
  %is_up_to_date = llvm.and %is_aimed, %has_same_bounds : i1
  llvm.return %is_up_to_date : i1
}

// Mappers call these two in place of libomptarget's, so that they can serve a survey as well.
llvm.func internal @xomp.launch.push(%handle: !ptr, %base: !ptr, %begin: !ptr, %size: i64,
    %type: i64, %name: !ptr) {
  %verdict = llvm.mlir.addressof @xomp.launch.all_idle : !ptr
  %is_survey = llvm.icmp "eq" %handle, %verdict : !ptr
  llvm.cond_br %is_survey, ^survey, ^libomptarget
^survey:
  %unused = llvm.call @xomp.launch.visit(%base, %begin, %size, %type) : (!ptr, !ptr, i64, i64) -> !ptr
  llvm.return
^libomptarget:
  llvm.call @__tgt_push_mapper_component(%handle, %base, %begin, %size, %type, %name)
      : (!ptr, !ptr, !ptr, i64, i64, !ptr) -> ()
  llvm.return
}

llvm.func internal @xomp.launch.count(%handle: !ptr) -> i64 {
  %verdict = llvm.mlir.addressof @xomp.launch.all_idle : !ptr
  %is_survey = llvm.icmp "eq" %handle, %verdict : !ptr
  llvm.cond_br %is_survey, ^survey, ^libomptarget
^survey:  // Positions matter only to `MEMBER_OF`, and any parent will do.
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.return %one : i64
^libomptarget:
  %count = llvm.call @__tgt_mapper_num_components(%handle) : (!ptr) -> i64
  llvm.return %count : i64
}

llvm.func internal @xomp.launch.on_device(%address: !ptr) -> !ptr {
  %chosen = llvm.mlir.addressof @xomp.launch.device : !ptr
  %device = llvm.load %chosen : !ptr -> i64
  %number = llvm.trunc %device : i64 to i32
  %found = llvm.call @omp_get_mapped_ptr(%address, %number) : (!ptr, i32) -> !ptr
  llvm.return %found : !ptr
}

// The device's counterpart of an address, given that of another in the same variable.
llvm.func internal @xomp.launch.translate(%address: !ptr, %on_host: !ptr, %on_device: !ptr) -> !ptr {
  %to = llvm.ptrtoint %address : !ptr to i64
  %from = llvm.ptrtoint %on_host : !ptr to i64
  %distance = llvm.sub %to, %from : i64
  %translated = llvm.getelementptr %on_device[%distance] : (!ptr, i64) -> !ptr, i8
  llvm.return %translated : !ptr
}

llvm.func internal @xomp.launch.has(%type: i64, %bit: i64) -> i1 {
  %common = llvm.and %type, %bit : i64
  %has = llvm.icmp "eq" %common, %bit : i64
  llvm.return %has : i1
}
