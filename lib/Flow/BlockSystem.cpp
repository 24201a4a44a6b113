#include "Flow/BlockSystem.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <queue>

using namespace llvm;

namespace flowkeep {

using Matrix = BlockSystem::Matrix;
using Vector = BlockSystem::Vector;

static Matrix transpose(const Matrix &M) {
  return {{{M[0][0], M[1][0]}, {M[0][1], M[1][1]}}};
}

static Vector times(const Matrix &M, const Vector &V) {
  return {(M[0][0] * V[0]) + (M[0][1] * V[1]),
          (M[1][0] * V[0]) + (M[1][1] * V[1])};
}

static Matrix times(const Matrix &A, const Matrix &B) {
  Matrix Columns = transpose(B);
  return {times(Columns, A[0]), times(Columns, A[1])};
}

static void subtract(Vector &From, const Vector &V) {
  From[0] -= V[0];
  From[1] -= V[1];
}

/// Zero for a singular block, which leaves its unknowns at zero.
static Matrix inverse(const Matrix &M) {
  double Scale = 1 / ((M[0][0] * M[1][1]) - (M[0][1] * M[1][0]));
  if (!std::isfinite(Scale))
    return {};
  return {{{Scale * M[1][1], -Scale * M[0][1]},
           {-Scale * M[1][0], Scale * M[0][0]}}};
}

BlockSystem::BlockSystem(unsigned NumVertices)
    : Blocks(2 * NumVertices), Values(NumVertices), Neighbours(NumVertices) {}

unsigned BlockSystem::couple(unsigned A, unsigned B) {
  if (A == B)
    return A;
  auto [Entry, IsNew] = Blocks.try_emplace(std::minmax(A, B), Values.size());
  if (IsNew) {
    Values.emplace_back();
    Neighbours[A].push_back({B, Entry->second});
    Neighbours[B].push_back({A, Entry->second});
  }
  return Entry->second;
}

bool BlockSystem::plan(size_t MaxWork) {
  using Candidate = std::pair<size_t, unsigned>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> Queue;
  BitVector Done(Neighbours.size());
  // A list keeps its eliminated neighbours until its own vertex is eliminated.
  std::vector<size_t> NumDone(Neighbours.size());
  auto DegreeOf = [&](unsigned V) { return Neighbours[V].size() - NumDone[V]; };
  for (unsigned V = 0; V != Neighbours.size(); ++V)
    Queue.emplace(DegreeOf(V), V);
  while (!Queue.empty()) {
    auto [Degree, V] = Queue.top();
    Queue.pop();
    if (Done[V] || Degree != DegreeOf(V))
      continue;
    if (Updates.size() + (Degree * Degree / 2) > MaxWork)
      return false;
    Done.set(V);
    Order.push_back(V);
    auto &Later = Neighbours[V];
    erase_if(Later, [&](Neighbour N) { return Done[N.Vertex]; });
    sort(Later, [](Neighbour A, Neighbour B) { return A.Vertex < B.Vertex; });
    for (auto [Index, A] : enumerate(Later))
      for (Neighbour B : drop_begin(Later, Index))
        Updates.push_back(couple(A.Vertex, B.Vertex));
    for (Neighbour N : Later) {
      ++NumDone[N.Vertex];
      Queue.emplace(DegreeOf(N.Vertex), N.Vertex);
    }
  }
  return true;
}

Matrix BlockSystem::rowsOf(unsigned Vertex, Neighbour Other) const {
  const Matrix &M = Values[Other.Block];
  return Vertex < Other.Vertex ? M : transpose(M);
}

void BlockSystem::solve(std::vector<Vector> &X) {
  const unsigned *Update = Updates.data();
  for (unsigned V : Order) {
    Values[V] = inverse(Values[V]);
    for (auto [Index, A] : enumerate(Neighbours[V])) {
      Matrix Factor = times(transpose(rowsOf(V, A)), Values[V]);
      subtract(X[A.Vertex], times(Factor, X[V]));
      for (Neighbour B : drop_begin(Neighbours[V], Index)) {
        Matrix Change = times(Factor, rowsOf(V, B));
        subtract(Values[*Update][0], Change[0]);
        subtract(Values[*Update++][1], Change[1]);
      }
    }
  }
  for (unsigned V : reverse(Order)) {
    for (Neighbour N : Neighbours[V])
      subtract(X[V], times(rowsOf(V, N), X[N.Vertex]));
    X[V] = times(Values[V], X[V]);
  }
  fill(Values, Matrix());
}

} // namespace flowkeep
