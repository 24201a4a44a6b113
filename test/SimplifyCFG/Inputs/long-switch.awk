# A switch of 1,200 cases that ran twice each. The first Empty do nothing.
BEGIN {
  Cases = 1200
  print "define void @f(i32 %x) !prof !0 {\n  switch i32 %x, label %join ["
  for (I = 0; I != Cases; ++I)
    print "    i32 " I ", label %case" I
  print "  ], !prof !1"
  for (I = 0; I != Cases; ++I)
    print "case" I ":\n" (I < Empty ? "" : "  call void @g" I "()\n") "  br label %join"
  print "join:\n  ret void\n}"
  for (I = Empty; I != Cases; ++I)
    print "declare void @g" I "() nounwind willreturn"
  print "!0 = !{!\"function_entry_count\", i64 " 2 * Cases + 5 "}"
  printf "!1 = !{!\"branch_weights\", i32 5"
  for (I = 0; I != Cases; ++I)
    printf ", i32 2"
  print "}"
}
