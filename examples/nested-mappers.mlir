// Two mappers, one inside the other, written by hand in `omp` over `llvm`.
//
//   struct Page   { int seed; int *words; }        mapper page:   to seed, tofrom words[0:4]
//   struct Folder { int opened; Page sheet; }      mapper folder: tofrom opened, sheet by page
//
// The kernel changes all three. The words and the count come back; the seed does not.

!page = !llvm.struct<(i32, ptr)>
!folder = !llvm.struct<(i32, struct<(i32, ptr)>)>

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @report("opened %d, seed %d, words %d to %d\0A\00")
llvm.mlir.global internal @words(dense<[1, 2, 3, 4]> : tensor<4xi32>) : !llvm.array<4 x i32>

omp.declare_mapper @page : !page {
^bb0(%page: !llvm.ptr):
  %first = llvm.mlir.constant(0 : i64) : i64
  %last = llvm.mlir.constant(3 : i64) : i64
  %all = omp.map.bounds lower_bound(%first : i64) upper_bound(%last : i64)
  %pointer = llvm.getelementptr %page[0, 1] : (!llvm.ptr) -> !llvm.ptr, !page
  %seed = omp.map.info var_ptr(%page : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr {name = "page.seed"}
  %words = omp.map.info var_ptr(%pointer : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) var_ptr_ptr(%pointer : !llvm.ptr) bounds(%all) -> !llvm.ptr {name = "page.words"}
  %parent = omp.map.info var_ptr(%page : !llvm.ptr, !page) map_clauses(tofrom) capture(ByRef) members(%seed, %words : [0], [1] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {name = "page", partial_map = true}
  omp.declare_mapper.info map_entries(%parent : !llvm.ptr)
}

omp.declare_mapper @folder : !folder {
^bb0(%folder: !llvm.ptr):
  %page = llvm.getelementptr %folder[0, 1] : (!llvm.ptr) -> !llvm.ptr, !folder
  %opened = omp.map.info var_ptr(%folder : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr {name = "folder.opened"}
  %sheet = omp.map.info var_ptr(%page : !llvm.ptr, !page) map_clauses(tofrom) capture(ByRef) mapper(@page) -> !llvm.ptr {name = "folder.sheet"}
  %parent = omp.map.info var_ptr(%folder : !llvm.ptr, !folder) map_clauses(tofrom) capture(ByRef) members(%opened, %sheet : [0], [1] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr {name = "folder", partial_map = true}
  omp.declare_mapper.info map_entries(%parent : !llvm.ptr)
}

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %ten = llvm.mlir.constant(10 : i32) : i32
  %doc = llvm.alloca %one x !folder : (i32) -> !llvm.ptr
  %seed = llvm.getelementptr %doc[0, 1, 0] : (!llvm.ptr) -> !llvm.ptr, !folder
  %pointer = llvm.getelementptr %doc[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !folder
  %words = llvm.mlir.addressof @words : !llvm.ptr
  llvm.store %zero, %doc : i32, !llvm.ptr
  llvm.store %ten, %seed : i32, !llvm.ptr
  llvm.store %words, %pointer : !llvm.ptr, !llvm.ptr

  %map = omp.map.info var_ptr(%doc : !llvm.ptr, !folder) map_clauses(tofrom) capture(ByRef) mapper(@folder) -> !llvm.ptr {name = "doc"}
  omp.target map_entries(%map -> %there : !llvm.ptr) {
    %c0 = llvm.mlir.constant(0 : i32) : i32
    %c1 = llvm.mlir.constant(1 : i32) : i32
    %c4 = llvm.mlir.constant(4 : i32) : i32
    %seed_there = llvm.getelementptr %there[0, 1, 0] : (!llvm.ptr) -> !llvm.ptr, !folder
    %pointer_there = llvm.getelementptr %there[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !folder
    %factor = llvm.load %seed_there : !llvm.ptr -> i32
    %words_there = llvm.load %pointer_there : !llvm.ptr -> !llvm.ptr
    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%c0) to (%c4) step (%c1) {
          %word = llvm.getelementptr %words_there[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
          %old = llvm.load %word : !llvm.ptr -> i32
          %new = llvm.mul %old, %factor : i32
          llvm.store %new, %word : i32, !llvm.ptr
          omp.yield
        }
      }
      omp.terminator
    }
    llvm.store %c0, %seed_there : i32, !llvm.ptr
    llvm.store %c1, %there : i32, !llvm.ptr
    omp.terminator
  }

  %last_word = llvm.getelementptr %words[3] : (!llvm.ptr) -> !llvm.ptr, i32
  %0 = llvm.load %doc : !llvm.ptr -> i32
  %1 = llvm.load %seed : !llvm.ptr -> i32
  %2 = llvm.load %words : !llvm.ptr -> i32
  %3 = llvm.load %last_word : !llvm.ptr -> i32
  %report = llvm.mlir.addressof @report : !llvm.ptr
  %4 = llvm.call @printf(%report, %0, %1, %2, %3) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32, i32) -> i32
  llvm.return %zero : i32
}
