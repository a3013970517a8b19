// RUN: xdsl-opt %s -p omp-finalize-privates | filecheck %s

!guard = !fir.type<guard{id:i32}>
!point = !fir.type<point{x:i32}>
!owner = !fir.type<owner{id:i32}>
fir.type_info @guard noinit : !guard
fir.type_info @owner : !owner
fir.type_info @point noinit nodestroy nofinal : !point

// CHECK-LABEL: @finalizable
// CHECK:      %[[BOX:\w+]] = fir.embox
// CHECK-NEXT: %[[ANY:\w+]] = fir.convert %[[BOX]]
// CHECK-NEXT: fir.call @_FortranADestroy(%[[ANY]])
omp.private {type = private} @finalizable : !guard

// CHECK-LABEL: @assigned
// CHECK:      fir.call @_FortranAInitialize(
// CHECK-NEXT: omp.yield
// CHECK:      fir.call @_FortranADestroy(
omp.private {type = firstprivate} @assigned : !owner copy {
^bb0(%original: !fir.ref<!owner>, %copy: !fir.ref<!owner>):
  omp.yield(%copy : !fir.ref<!owner>)
}

// CHECK-LABEL: @plain
// CHECK-NOT: dealloc
omp.private {type = private} @plain : !point
omp.private {type = private} @pointer : !fir.box<!fir.ptr<!guard>>
