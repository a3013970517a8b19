subroutine s(k)
  associate (other => k)
    ! has: tofrom\) capture\(ByRef\).*name = "other"
    !$omp target
    other = 1
    !$omp end target
  end associate
end
