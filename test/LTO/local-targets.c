// A call is promoted to a static function of another file.
// RUN: rm -rf %t && mkdir -p %t/old/steps && cd %t/old && cp %s main.c
// RUN: cp %S/Inputs/steps.c steps/one.c && cp %S/Inputs/steps.c steps/two.c
// DEFINE: %{in} = .
// DEFINE: %{how} = --generate=values
// DEFINE: %{build} = flowkeep cc %{how} -O2 -c %{in}/main.c \
// DEFINE:   && flowkeep cc %{how} -O2 -c %{in}/steps/one.c -DTABLE=One -DSIZE=1 \
// DEFINE:   && flowkeep cc %{how} -O2 -c %{in}/steps/two.c -DTABLE=Two -DSIZE=2 \
// DEFINE:   && flowkeep cc %{how} -O2 main.o one.o two.o -o app
// DEFINE: %{promotes} = %{build} -Rpass=pgo-icall-prom -Rpass-missed=pgo-icall-prom 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=Cannot && ./app
// CHECK-DAG: Promote indirect call to step{{.*}} with count 3000 out of 3000
// CHECK-DAG: Promote indirect call to step{{.*}} with count 5000 out of 5000

// RUN: %{build} && ./app
// REDEFINE: %{how} = --use=app.fkprof -flto
// RUN: %{promotes}
// REDEFINE: %{how} = --use=app.fkprof -flto=thin
// RUN: %{promotes}

// LLVM names such a function by its file's path, and the tree may have moved.
// RUN: cd %t && mv old new
// REDEFINE: %{in} = %t/new
// REDEFINE: %{how} = --use=new/app.fkprof -flto
// RUN: %{promotes}
// REDEFINE: %{how} = --use=new/app.fkprof -flto=thin
// RUN: %{promotes}

// REDEFINE: %{how} = --generate=values -flto=thin
// RUN: %{build} && ./app && mv new newer
// REDEFINE: %{in} = %t/newer
// REDEFINE: %{how} = --use=app.fkprof -flto=thin
// RUN: %{promotes}

extern int (*volatile One)(int), (*volatile Two)(int);

int main(void) {
  int Sum = 0;
  for (int I = 0; I != 3000; ++I)
    Sum = One(Sum);
  for (int I = 0; I != 5000; ++I)
    Sum = Two(Sum);
  return Sum != 13000;
}
