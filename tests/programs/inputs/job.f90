program job
  real :: a(100, 100)
  call random_number(a)
  print *, sum(matmul(a, transpose(a)))
end program
