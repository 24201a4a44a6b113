/* Finds the node that a function counts in, for the calls that led to it. It
   takes no lock, and a node never moves or goes away. */

#include "Profile/Pool.h"

enum { BucketBits = 16 };
static struct FlowKeepNode *Buckets[1 << BucketBits];

static struct FlowKeepNode **bucketOf(const struct FlowKeepNode *Wanted) {
  return &Buckets[flowkeepHash(Wanted->Calls, FlowKeepContextDepth,
                               Wanted->Key) >>
                  (64 - BucketBits)];
}

static struct FlowKeepNode *find(const struct FlowKeepNode *Wanted) {
  for (struct FlowKeepNode *Node =
           __atomic_load_n(bucketOf(Wanted), __ATOMIC_ACQUIRE);
       Node; Node = Node->InBucket) {
    int IsSame = Node->Root == Wanted->Root;
    for (int I = 0; I != FlowKeepContextDepth; ++I)
      IsSame &= Node->Calls[I] == Wanted->Calls[I];
    if (IsSame)
      return Node;
  }
  return NULL;
}

static void push(struct FlowKeepNode **List, struct FlowKeepNode *Node,
                 struct FlowKeepNode **Link) {
  *Link = __atomic_load_n(List, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(List, Link, Node, 0, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED))
    ;
}

/* Two threads may each add one. Their counts add up in the file. */
static struct FlowKeepNode *add(const struct FlowKeepNode *Wanted,
                                uint64_t Bytes, int IsUrgent) {
  struct FlowKeepNode *Node = __flowkeep_allocate_node(Bytes, IsUrgent);
  if (!Node)
    return NULL;
  *Node = *Wanted;
  push(&Node->Root->Next, Node, &Node->Next);
  push(bucketOf(Node), Node, &Node->InBucket);
  return Node;
}

/* Whether that call is made by a function that is further in as well. LLVM does
   not inline round a cycle twice, so what lies beyond is of no use. */
static int closesCycle(const struct FlowKeepNode *Node, int Call) {
  int Found = (Node->Calls[Call] ^ Node->Key) < FlowKeepMaxSlots;
  for (int I = 0; I != Call; ++I)
    Found |= (Node->Calls[Call] ^ Node->Calls[I]) < FlowKeepMaxSlots;
  return Found;
}

/* For when Slot does not yet lead to a node of Root's function. That has Key,
   and Words of slots and counters. */
struct FlowKeepNode *__flowkeep_enter(struct FlowKeepNode **Slot,
                                      struct FlowKeepNode *Root, uint64_t Key,
                                      uint64_t Words) {
  if (!__atomic_load_n(&Root->Root, __ATOMIC_ACQUIRE)) {
    __atomic_store_n(&Root->Key, Key | 1, __ATOMIC_RELAXED);
    __atomic_store_n(&Root->Root, Root, __ATOMIC_RELEASE);
  }
  if (Slot == &Root->Root)
    return Root;

  /* Of the words before a slot, the first that is odd is its node's key. */
  const uint64_t *Word = (const uint64_t *)Slot;
  uint64_t Index = 0;
  while (!(__atomic_load_n(Word - Index - 1, __ATOMIC_RELAXED) & 1))
    ++Index;
  const struct FlowKeepNode *Caller =
      (const struct FlowKeepNode *)(Word - Index) - 1;
  struct FlowKeepNode Wanted = {.Root = Root, .Key = Key | 1};
  Wanted.Calls[0] = Caller->Key - 1 + Index;
  for (int I = 1; I != FlowKeepContextDepth && !closesCycle(&Wanted, I - 1);
       ++I)
    Wanted.Calls[I] = Caller->Calls[I - 1];

  /* When memory runs short, contexts get shorter. The last quarter is kept for
     those of one call, and the root takes what is left. */
  const uint64_t Bytes = sizeof Wanted + (8 * Words);
  struct FlowKeepNode *Node = NULL;
  for (int Depth = FlowKeepContextDepth; Depth && !Node;
       Wanted.Calls[--Depth] = 0) {
    if (!Wanted.Calls[Depth - 1])
      continue;
    Node = find(&Wanted);
    if (!Node)
      Node = add(&Wanted, Bytes, Depth == 1);
  }
  __atomic_store_n(Slot, Node ? Node : Root, __ATOMIC_RELEASE);
  return Node ? Node : Root;
}
