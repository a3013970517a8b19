! Nests that are unrolled and jammed, for each remainder, and similar nests that must not be.
program jammed_loops
  implicit none
  integer :: n
  do n = 0, 10
    call run(n, 13)
  end do
  call run(9, 0)
contains
  subroutine run(n, m)
    integer, intent(in) :: n, m
    integer :: a(m, -1:n), b(-1:n), c(0:m), at(m), i, k, t, u
    a = reshape([(mod(i * 5, 11), i = 1, size(a))], shape(a))
    b = [(i + 3, i = -1, n)]; at = [(1 + mod(i, 3), i = 1, m)]; c = 1; i = -7; t = 0; u = 1

    do k = -1, n - 2
      t = b(k) + k
      do i = 1, m
        u = a(i, k) * t
        c(i) = mod(3 * c(i) + u, 1009)
      end do
    end do
    write (*, '(5(i0,1x))', advance='no') checksum(c), i, k, t, u
    do k = 1, n
      c(1:) = mod(2 * c(1:) + a(:, k) * b(k), 1009)
    end do
    write (*, '(i0,1x)', advance='no') checksum(c)

    do k = 1, n
      do i = 1, m - 1
        c(i) = mod(c(i + 1) + a(i, k), 1009)
      end do
    end do
    do k = 1, n
      t = c(m)
      do i = 1, m
        c(i) = mod(c(i) + t, 1009)
      end do
    end do
    do k = 1, n
      do i = 1, m
        c(at(i)) = mod(2 * c(at(i)) + a(i, k), 1009)
      end do
    end do
    do k = 1, n
      do i = k, m
        c(i) = mod(2 * c(i) + k, 1009)
      end do
    end do
    do k = 1, n
      do i = 1, m
        c(i) = mod(c(i) + u, 1009)
        u = a(i, k)
      end do
    end do
    do k = 1, n
      t = k
      do i = 1, m
        t = t + 1
        c(i) = mod(2 * c(i) + t, 1009)
      end do
    end do
    do k = 1, n
      t = mod(t * 3, 101)
      do i = 1, m
        c(i) = mod(2 * c(i) + t, 1009)
      end do
    end do
    print '(i0)', checksum(c)
  end subroutine

  integer function checksum(c)
    integer, intent(in) :: c(:)
    integer :: j
    checksum = sum([(j * c(j), j = 1, size(c))])
  end function
end program
