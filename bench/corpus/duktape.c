/* Duktape: compile and run a script. Errors in it longjmp.

   Duktape hashes by address and picks sort pivots by the clock. A heap at a
   fixed address and a seeded generator make its runs repeat exactly. */

#define DUK_COMPILING_DUKTAPE
#include "Workload.h"
#include <duk_config.h>
#include <sys/mman.h>

#undef DUK_USE_DATE_GET_NOW
#define DUK_USE_DATE_GET_NOW(Context) 1e12
#define DUK_USE_GET_RANDOM_DOUBLE(Data) (randomBelow(1U << 30) / 1073741824.0)
#include <duktape.c> // NOLINT(bugprone-suspicious-include): one module is wanted.

static const char Script[] =
    "function primes(n) { var s = [], r = []; for (var i = 2; i < n; i++) if "
    "(!s[i]) {"
    "  r.push(i); for (var j = i * i; j < n; j += i) s[j] = true; } return r; }"
    "function Tree(k) { this.k = k; this.l = this.r = null; }"
    "Tree.prototype.add = function (k) { var side = k < this.k ? 'l' : 'r';"
    "  if (this[side]) this[side].add(k); else this[side] = new Tree(k); };"
    "Tree.prototype.depth = function () {"
    "  return 1 + Math.max(this.l ? this.l.depth() : 0, this.r ? "
    "this.r.depth() : 0); };"
    "function pick(n) { return Math.floor(Math.random() * n); }"
    "function words(n) { var w = []; while (n--) "
    "w.push(pick(5000).toString(36)); return w; }"
    "function risky(v) { if (v % 7 == 0) throw new RangeError('no ' + v);"
    "  return v % 11 ? v / 3 : null.field; }"
    "(function (numbers, text) { var out = [], tree = new Tree(500), seen = "
    "{}, i;"
    "  out.push(primes(numbers * 8).length);"
    "  for (i = 0; i < numbers; i++) tree.add(pick(1000));"
    "  out.push(tree.depth());"
    "  var all = words(text); all.forEach(function (w) { seen[w] = (seen[w] | "
    "0) + 1; });"
    "  out.push(Object.keys(seen).sort().slice(0, 50).join());"
    "  out.push(all.join(' ').replace(/([a-f])(\\d+)/g, "
    "'$2$1').toUpperCase().split(' ').length);"
    "  out.push(JSON.stringify(JSON.parse(JSON.stringify({seen: seen, tree: "
    "tree}))).length);"
    "  for (i = 0; i < numbers / 3; i++)"
    "    try { out.push(risky(i).toFixed(2)); } catch (e) { out.push(e.name); }"
    "  for (i = 0; i < text / 20; i++) out.push(eval('(' + i + ' << 2) + \"' + "
    "all[i] + '\"'));"
    "  out.push(encodeURIComponent(new Date(1e11).toISOString()));"
    "  return out.join(); })";

static char *HeapTop;

/* Nothing is reused; each block records its size for realloc. */
static void *allocate(void *Data, duk_size_t Size) {
  (void)Data;
  char *Block = HeapTop + 16;
  memcpy(HeapTop, &Size, sizeof Size);
  HeapTop = Block + ((Size + 15) & ~(duk_size_t)15);
  return Block;
}

static void *reallocate(void *Data, void *Old, duk_size_t Size) {
  duk_size_t OldSize = 0;
  if (Old)
    memcpy(&OldSize, (char *)Old - 16, sizeof OldSize);
  if (Old && Size <= OldSize)
    return Old;
  void *New = allocate(Data, Size);
  return Old ? memcpy(New, Old, OldSize) : New;
}

static void release(void *Data, void *Block) {
  (void)Data;
  (void)Block;
}

int main(int Argc, char **Argv) {
  int Training = startWorkload(Argc, Argv);
  HeapTop = mmap((void *)0x200000000, 1U << 30, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (HeapTop == MAP_FAILED)
    return 1;
  duk_context *Context =
      duk_create_heap(allocate, reallocate, release, NULL, NULL);
  duk_eval_string(Context, Script);
  duk_push_int(Context, Training ? 2000 : 700);
  duk_push_int(Context, Training ? 1200 : 3000);
  duk_call(Context, 2);
  duk_size_t Size = 0;
  const char *Result = duk_get_lstring(Context, -1, &Size);
  digest(Result, Size);
  duk_destroy_heap(Context);
  return finishWorkload();
}
