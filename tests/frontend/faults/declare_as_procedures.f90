! has: func.func @_QMsumsPxomp_r\w+_ngather_combine
module sums
  !$omp declare reduction(gather : integer, real : omp_out = omp_out + omp_in)
end module
