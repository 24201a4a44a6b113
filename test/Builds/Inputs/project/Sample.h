// What the sample's libraries offer.

#ifndef FLOWKEEP_TEST_BUILDS_INPUTS_PROJECT_SAMPLE_H
#define FLOWKEEP_TEST_BUILDS_INPUTS_PROJECT_SAMPLE_H

#include <memory>
#include <string>

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

// It throws for a negative size.
std::unique_ptr<Shape> makeShape(int Size);
std::string spell(int Number);

#endif
