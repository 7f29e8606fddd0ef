// An eighth of a hollow sphere, in curved tetrahedra: gmsh -3 -order 2 sphere.geo
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 200, 0, Pi / 2, Pi / 2};
Sphere(2) = {0, 0, 0, 100};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
Physical Volume("steel") = {3};
Physical Surface("x = 0") = Surface In BoundingBox{-1, -1, -1, 1, 201, 201};
Physical Surface("y = 0") = Surface In BoundingBox{-1, -1, -1, 201, 1, 201};
Physical Surface("z = 0") = Surface In BoundingBox{-1, -1, -1, 201, 201, 1};
Physical Surface("inside") = Surface In BoundingBox{-1, -1, -1, 101, 101, 101};
Mesh.MeshSizeMin = 45;
Mesh.MeshSizeMax = 45;
