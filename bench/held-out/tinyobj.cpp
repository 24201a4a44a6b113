/// \file
/// tinyobjloader: read Wavefront meshes and materials, and cut their polygons
/// into triangles.

#define TINYOBJLOADER_IMPLEMENTATION
#include "Text.h"
#include <tiny_obj_loader.h>

constexpr unsigned NumMaterials = 6;

static std::string fraction() { return join({" 0.", number(0, 99999)}); }

static std::string randomMaterials() {
  std::string Text;
  for (unsigned I = 0; I != NumMaterials; ++I) {
    Text += join({"newmtl m", std::to_string(I), "\nillum ", number(0, 4),
                  "\nNs ", number(1, 900), "\nd", fraction(), "\n"});
    for (const char *Colour : {"Ka", "Kd", "Ks"})
      Text += join({Colour, fraction(), fraction(), fraction(), "\n"});
    if (randomBelow(2))
      Text += join({pick({"map_Kd ", "map_Ks ", "bump "}),
                    pick({"", "-clamp on ", "-s 2 2 1 ", "-bm 0.5 "}),
                    "wood.png\n"});
  }
  return Text;
}

/// A star-shaped polygon, which may be concave, after \p Before vertices.
static std::string randomFace(unsigned Corners, unsigned Before,
                              bool Textured) {
  std::string Text, Face = "f";
  bool Relative = randomBelow(8) == 0;
  for (unsigned I = 0; I != Corners; ++I) {
    double Angle = 6.283 * I / Corners, Radius = 2 + randomBelow(9);
    Text += join({"v ", std::to_string(Radius * std::cos(Angle)), " ",
                  std::to_string(Radius * std::sin(Angle)), fraction(),
                  pick({"\n", "\n", "\n", "e-2\n"})});
    std::string Index = Relative ? std::to_string(int(I) - int(Corners))
                                 : std::to_string(Before + I + 1);
    Face += join({" ", Index, Textured ? "/-1/-1" : pick({"", "//-1"})});
  }
  if (Textured)
    Text += join({"vt", fraction(), fraction(), "\n"});
  return join(
      {Text, "vn", fraction(), fraction(), fraction(), "\n", Face, "\n"});
}

static std::string randomMesh(bool Training) {
  std::string Text = "# A mesh\nmtllib mesh.mtl\n";
  unsigned Vertices = 0;
  for (unsigned Group = 2 + randomBelow(6); Group; --Group) {
    // One material is missing, which draws a warning.
    Text +=
        join({pick({"o part", "g side "}), std::to_string(Group), "\nusemtl m",
              number(0, NumMaterials), "\ns ", pick({"off", "1", "2"}), "\n"});
    bool Textured = randomBelow(Training ? 4 : 2);
    for (unsigned Left = randomBelow(60); Left; --Left) {
      unsigned Corners =
          3 + randomBelow(randomBelow(Training ? 4 : 2) ? 2 : 10);
      Text += randomFace(Corners, Vertices, Textured);
      Vertices += Corners;
    }
    if (Vertices && randomBelow(4) == 0)
      Text += pick({"l 1 2 3\n", "p 1 2\n"});
  }
  return randomBelow(8) ? Text : Text + "f 0 1 2\n";
}

template <typename T> static void digest(const std::vector<T> &Values) {
  digest(Values.data(), Values.size() * sizeof(T));
}

int main(int Argc, char **Argv) {
  bool Training = startWorkload(Argc, Argv);
  for (int Round = 0; Round != 12; ++Round) {
    std::string Materials = randomMaterials(), Mesh = randomMesh(Training);
    // Each mesh is read several times, so that writing it is not the hot spot.
    for (int Variant = 0; Variant != 3; ++Variant) {
      tinyobj::ObjReaderConfig Config;
      Config.triangulate = Variant != 1;
      Config.vertex_color = Variant == 2;
      tinyobj::ObjReader Reader;
      Reader.ParseFromString(Mesh, Materials, Config);
      digest(Reader.Warning() + Reader.Error());
      digest(Reader.GetAttrib().vertices);
      for (const tinyobj::shape_t &Shape : Reader.GetShapes())
        digest(Shape.mesh.indices);
      for (const tinyobj::material_t &Material : Reader.GetMaterials())
        digest(Material.diffuse, sizeof Material.diffuse);
    }
  }
  return finishWorkload();
}
